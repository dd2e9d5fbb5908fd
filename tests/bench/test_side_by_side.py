import json
from xml.etree import ElementTree

from bench import public_sets, side_by_side
from bench.answer_accuracy import Examiner

LOCOMO = {
    "conversation": {
        "speaker_a": "A",
        "speaker_b": "B",
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [
            {"speaker": "A", "dia_id": "D1:1", "text": "I keep bees.", "blip_caption": "a hive"},
            {"speaker": "B", "dia_id": "D1:2", "text": "I row."},
        ],
        "session_2_date_time": "9:00 am on 9 May, 2023",
    },
    "qa": [
        {"question": "Hobbies?", "answer": "bees", "evidence": ["D1:1; D1:2"], "category": 1},
        {"question": "Pets?", "adversarial_answer": "none", "evidence": ["D1:1"], "category": 5},
    ],
}
LONGMEMEVAL = {
    "question": "What do I keep?",
    "answer": "bees",
    "question_date": "2023/05/30 (Tue) 23:40",
    "haystack_dates": ["2023/05/20 (Sat) 02:21"],
    "haystack_sessions": [[{"role": "user", "content": "I keep bees.", "has_answer": True}]],
}


def read(tmp_path, row):
    (path := tmp_path / "set.json").write_text(json.dumps([row]))
    return public_sets.read(path)


def test_the_public_files_become_messages_that_the_api_takes(tmp_path, agent):
    for row, evidence in (LOCOMO, ["D1:1", "D1:2"]), (LONGMEMEVAL, ["0:0"]):
        (history,) = read(tmp_path, row)

        assert [each["evidence"] for each in history["questions"]] == [evidence]
        assert agent.tell(history["messages"])["stored"] == len(evidence)


def test_a_run_is_scored_judged_and_drawn(tmp_path, provider):
    provider.answer = "Yes."
    person = {"storing": 0.5, "answers": [{"found": ["D1:2"], "seconds": 0.004}]}
    outcome, examiner = {"people": [person] * 2, "load": {}}, Examiner(provider.url, "any", "")

    figures = side_by_side.summarise(read(tmp_path, LOCOMO) * 2, outcome, examiner)
    side_by_side.draw({name: {"mem0": n} for name, n in figures.items()}, tmp_path / "chart.svg")

    assert (figures["recall@10, set"], figures["Right answers, set"]) == (0.5, 1)
    assert (figures["Search, median ms"], figures["Messages stored a second"]) == (4, 4)
    assert "Search, median ms" in ElementTree.parse(tmp_path / "chart.svg").getroot().itertext()

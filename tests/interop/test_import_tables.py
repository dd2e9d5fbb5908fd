import io
from datetime import date

import openpyxl
import pytest

CRM = """Contacts, exported in May
Record ID;First Name;Last Name;E-Mail;Mailing City;Date of Birth;Notes;Notes
7;Ann;Example;Ann@example.com;Leeds;03/04/1990;;
8;明;王;ming@example.com;N/A;25/12/1985;a;b
"""


@pytest.fixture
def run(run_import):
    return lambda content, *arguments: run_import(content, *arguments, person=None)


def profile(agent, person):
    return agent.recall(person=person)["profile"]


def test_a_crms_export_fills_profiles_and_says_how_it_was_read(agent, run):
    done = run(CRM)

    assert profile(agent, "email:ann@example.com") == {
        "name": "Ann Example",
        "surname": "Example",
        "email": "Ann@example.com",
        "city": "Leeds",
        "birthday": "1990-04-03",
    }
    ming = profile(agent, "email:ming@example.com")
    assert (ming["name"], "city" in ming) == ("王明", False)
    for said in ("a table of profiles", "day first", "column email", "not used: record_id, notes"):
        assert said in done.output


def test_a_workbook_is_told_by_its_content(agent, run):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ([], ["用户ID", "姓名", "生日"], [42, "王明", date(1990, 4, 3)]):
        book.active.append(row)
    book.save(file)

    run(file.getvalue())

    assert profile(agent, "user:42") == {"name": "王明", "birthday": "1990-04-03"}


def test_a_second_run_does_not_undo_what_the_person_did_since(agent, run):
    run(table := "user_id,city,employer\n1,Leeds,Contoso\n")
    agent.say("I moved to Hangzhou.")
    agent.call("DELETE", f"memories/{agent.memories('field=employer')[0]['id']}")

    assert "Already here: 2 memories" in run(table).output
    assert profile(agent, "user:1") == {"city": "Hangzhou"}


def test_a_value_that_changes_and_changes_back_is_followed(agent, run):
    for city in ("Leeds", "York", "Leeds"):
        run(f"user_id,city\n1,{city}\n")
        assert profile(agent, "user:1") == {"city": city}


def test_bad_rows_and_cells_are_named_and_the_rest_go_in(agent, run):
    done = run(
        "user_id,city,birthday\n"
        "1,Leeds,03/04/1990\n"
        "2,Leeds,UK,1990-01-01\n"
        ",York,\n"
        '4,"Ba"th,\n'
        "1.38E+10,Hull,\n"
        "6.0,Ely,\n"
        "7,#REF!,\n"
        "Total,6,\n"
    )

    causes = dict(line.split(": ", 1) for line in done.output.splitlines() if line[:4] == "line")
    expected = {2: "ambiguous", 3: "more cells", 4: "no person", 5: "quote", 6: "rounded"}
    expected[8] = "spreadsheet's error"
    assert len(causes) == len(expected)
    assert all(cause in causes[f"line {line}"] for line, cause in expected.items())
    assert profile(agent, "user:1") == {"city": "Leeds"}
    assert agent.person_id("user:Total") is None
    assert profile(agent, "user:6") == {"city": "Ely"}


def test_a_crms_own_id_is_not_taken_for_a_user_until_the_caller_says_so(agent, run):
    table = "ID,Lives in,Name\n1,Leeds,Ann\n"
    assert "id=person:user" in run(table).error
    assert "no field 'cty'" in run(table, "--column=Lives in=cty").error

    run(table, "--column=ID=person:crm", "--column=Lives in=city")

    assert profile(agent, "crm:1") == {"name": "Ann", "city": "Leeds"}


def test_a_tenants_own_fields_are_columns_too(agent, run):
    agent.call("PUT", "fields/spend", type="number")
    run("User ID,Spend,Term\n1,1.2345E+03,12 months\n")

    assert profile(agent, "user:1") == {"spend": 1234.5}


def test_a_phone_number_needs_its_country(agent, run):
    table = "手机号,城市\n138 0013 8000,杭州\n"
    assert "country code" in run(table).output

    run(table, "--country=cn")

    assert profile(agent, "phone:+8613800138000")["city"] == "杭州"


def test_a_glossary_gathers_a_terms_names_and_is_imported_once(agent, run):
    table = (
        'Term,Type,Synonyms,Alias 2\nLongjing,tea,"龙井, Dragon Well",LJ\nLongjing,,龍井,\n,x,y,\n'
    )
    assert "Would import: 1 term." in run(table, "--dry-run").output
    assert agent.get("glossary")["results"] == []

    assert "line 4: name" in run(table).output

    (term,) = agent.get("glossary")["results"]
    assert (term["kind"], term["aliases"]) == ("tea", ["龙井", "Dragon Well", "LJ", "龍井"])
    assert "Already here: 1 term." in run(table).output


def test_a_table_of_messages_is_a_history(run, stored):
    run("User ID,Role,Content,Timestamp\n1,User,Hello.,25/12/2025 09:00\n")

    assert [(m["content"], m["at"]) for m in stored()] == [("Hello.", "2025-12-25T09:00:00Z")]


def test_a_file_in_another_encoding_is_refused_whole(agent, run):
    table = "user_id,city\n" + "1,Leeds\n" * 200 + "2,杭州\n"

    assert "Line 202 is not UTF-8" in run(table.encode("gbk")).error
    assert agent.person_id() is None

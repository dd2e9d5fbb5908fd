import numpy as np

from bench import fitting


def test_the_fit_learns_a_rule_that_no_linear_model_can():
    tables = np.random.default_rng(0).uniform(-1, 1, (600, 8, 2)).astype(np.float32)
    best = (tables[..., 0] - 2 * abs(tables[..., 1])).argmax(axis=1)
    slopes = fitting.ranking_slopes(np.eye(8, dtype=np.int8)[best[:400]])

    def share_right(units):
        networks = [
            fitting.fit(
                ["a", "b"],
                tables[:400],
                np.ones(400),
                slopes,
                units=units,
                decay=0.001,
                steps=300,
                seed=seed,
            )
            for seed in range(2)
        ]
        return (fitting.averaged(networks)(tables[400:]).argmax(axis=1) == best[400:]).mean()

    assert share_right(units=6) > 0.9
    assert share_right(units=0) < 0.6

from tests.chaos.run import FAULTS, Run


def test_a_team_loses_and_doubles_nothing_under_faults(tmp_path):
    with Run(tmp_path, seed=0, steps=10) as run:
        outcome = run.play()
        assert outcome.complaints == []
        assert outcome.faults.keys() == set(FAULTS) and outcome.windows > 1000

        lost = "ALTER TABLE stored_summaries_2min DELETE WHERE user = 'person7'"
        run.store.execute(f"{lost} SETTINGS mutations_sync = 1")
        assert "missing" in run.verify()[0], "the verifier can fail"

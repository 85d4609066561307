from tests.soak import soak


def test_a_short_soak_loses_doubles_and_leaves_nothing(tmp_path, postgres):
    faults, happened = soak(tmp_path, postgres, turns=48, seed=1)
    assert faults == dict.fromkeys(faults, 0)
    assert happened["kills"] == happened["database restarts"] == 1
    assert happened["completed"] >= 20

from pipeline.store.outputs import read_record


def test_a_threshold_that_unrelated_text_passes_gets_a_warning(project):
    usual = read_record(project.stage("FoundCandidates"))["counts"]["unrelated_score"]
    low, high = (project.luigi("FoundPairs", "--threshold", usual + gap) for gap in (-0.01, 0.01))
    assert f"gives unrelated phrases {usual}" in low.stderr and "WARNING" not in high.stderr

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest, chi2, false_discovery_control, hypergeom

from tourism_nlp.report.statistics import (
    apply_benjamini_hochberg,
    classify_change,
    compute_cmh_test,
    compute_wilson_interval,
)


def run_cmh_test(*strata):
    columns = ["n_before", "count_before", "n_after", "count_after"]
    frame = pl.DataFrame(strata, columns, orient="row").with_columns(group=0)
    return compute_cmh_test(frame, ["group"])


@pytest.mark.parametrize(("count", "total"), [(0, 1), (1, 1), (3, 7), (99_999, 100_000)])
def test_wilson_interval_matches_scipy(count, total):
    low, high = compute_wilson_interval(pl.lit(count), pl.lit(total))
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert pl.select(low=low, high=high).row(0) == pytest.approx(tuple(expected), abs=1e-7)


def test_cmh_test_matches_r_on_berkeley_admissions():
    # Men who applied and were admitted, then women, by department. R's
    # mantelhaen.test(UCBAdmissions) gives X-squared = 1.4269 and p-value = 0.2323.
    result = run_cmh_test(
        (825, 512, 108, 89),
        (560, 353, 25, 17),
        (325, 120, 593, 202),
        (417, 138, 375, 131),
        (191, 53, 393, 94),
        (373, 22, 341, 24),
    )
    assert result["p_value"].item() == pytest.approx(0.2323, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_cmh_test_matches_hypergeometric_moments(seed):
    rng = np.random.default_rng(seed)
    n1, n2 = rng.integers(20, 200, (2, 4))
    count1, count2 = rng.binomial(n1, 0.2), rng.binomial(n2, 0.27)
    means, variances = hypergeom.stats(n1 + n2, count1 + count2, n2)
    statistic = (abs((count2 - means).sum()) - 0.5) ** 2 / variances.sum()
    result = run_cmh_test(*np.stack([n1, count1, n2, count2], 1).tolist())
    assert result["p_value"].item() == pytest.approx(chi2.sf(statistic, 1))


def test_cmh_test_ignores_a_shift_between_strata():
    result = run_cmh_test((1000, 900, 100, 90), (100, 30, 1000, 300))
    assert result.row(0) == pytest.approx((0, 0.6, 0.6, 1))


def test_cmh_test_skips_a_period_with_too_few_reviews():
    assert run_cmh_test((9, 0, 100, 100)).is_empty()


@pytest.mark.parametrize("seed", range(5))
def test_benjamini_hochberg_matches_scipy(seed):
    p_values = (np.random.default_rng(seed).random(40) ** 4).round(3)
    frame = pl.DataFrame({"p": [*p_values, None]})
    actual = frame.select(apply_benjamini_hochberg(pl.col("p"))).to_series().to_list()
    assert actual == [*(false_discovery_control(p_values) <= 0.05), None]


def test_classify_change_ignores_a_slight_change():
    frame = pl.DataFrame({"before": [0.1, 0.1, 0.1], "after": [0.104, 0.12, 0.08]})
    trends = frame.select(classify_change(pl.lit(True), increase="up", decrease="down"))
    assert trends.to_series().to_list() == ["steady", "up", "down"]

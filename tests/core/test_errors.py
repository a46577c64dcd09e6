import pytest

from tourism_nlp.errors import InputError, check_choice, check_integer, check_number


@pytest.mark.parametrize(
    ("check", "bound", "valid", "invalid", "expected"),
    [
        (check_integer, 1, 1, 0, "an integer of at least 1, not 0"),
        (check_integer, 1, 2, True, "an integer of at least 1, not True"),
        (check_number, 0, 0.5, float("nan"), "a number of at least 0, not nan"),
        (check_number, 0, 0, None, "a number of at least 0, not None"),
        (check_choice, ("a", "b"), "a", "c", "one of 'a', 'b', not 'c'"),
    ],
)
def test_option_check_names_option_and_value(check, bound, valid, invalid, expected):
    with pytest.raises(InputError) as caught:
        check(bound, first=valid, second=invalid)
    assert str(caught.value) == f"second must be {expected}."

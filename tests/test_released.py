from tests import released


def test_no_command_flag_tool_argument_or_public_name_has_been_withdrawn():
    assert released.recorded() and sorted(released.withdrawn()) == []

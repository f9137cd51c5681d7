from pathlib import Path

from surveyclv.ingest.suggest.roles.catalogue import QUESTIONS, SOURCE
from surveyclv.ingest.suggest.roles.role import Strength


def worded_roles(heading):
    roles = (*QUESTIONS.values(), SOURCE)
    names = {role.name for role in roles if role.strength(heading) is Strength.WORDED}
    return names or {"none"}


def test_each_heading_is_worded_for_its_role_alone():
    """Only its values tell a habit from a count."""
    wrong, twins = {}, {"count", "how_often"}
    for line in Path(__file__).with_name("questions.txt").read_text("utf-8").splitlines()[1:]:
        if line.startswith("["):
            role = line.strip("[]")
        elif line and not (role in (found := worded_roles(line)) and found in ({role}, twins)):
            wrong[line] = (role, found)
    assert not wrong

"""The types of action: the slots of each, and how it is carried out."""

from deskstream.agents.actions.kinds import calendar, copy_text, navigate, open_url, reply, todo

KINDS = {
    module.KIND.type: module.KIND
    for module in (calendar, todo, navigate, reply, copy_text, open_url)
}

"""The parts of an address: slack:C0123, or slack:T0123:C0123 where workspaces install Byline.

Slack's ids are unique only within a workspace. With the workspace in the address, all that is
stored by destination is apart from another workspace's.
"""


def channel_of(address: str) -> str:
    """Return the channel's id, or the member's if the address is a person's."""
    return address.partition(":")[2].rpartition(":")[2]


def workspace_in(address: str) -> str:
    """Return the workspace that the address names, or an empty string."""
    return address.partition(":")[2].rpartition(":")[0]


def beside(address: str, id: str) -> str:
    """Return the address of a member or channel on the same platform, in the same workspace."""
    return ":".join(filter(None, (address.partition(":")[0], workspace_in(address), id)))

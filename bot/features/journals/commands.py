"""`link`, and following a person by their OpenAlex address or their ORCID."""

from dataclasses import replace

from bot.commands.context import Context
from bot.digests.preferences import SOURCES
from bot.errors import BadInput
from bot.features.journals import announcements, linking
from bot.follows.drafts import not_theirs
from bot.follows.watchlists.cells import OPENALEX_AUTHOR, ORCID, read_orcid
from bot.messages import Button, Call, Card, Reply, Tone, line, note
from bot.sources.openalex import NAME
from bot.sources.openalex.catalogue import Catalogue, catalogue
from bot.sources.openalex.client import OpenAlexError
from bot.sources.openalex.records import Profile
from bot.text.folding import clip, plural
from storage.database import Tx
from storage.features import profiles
from storage.features.profiles import BY_ORCID, GIVEN, Link
from storage.follows import follows
from storage.records import Follow, Wish

OFF = "OpenAlex is turned off for this Byline, so no profile is read."
MOST_SHOWN = 5
MOST_PROFILES = 20  # profiles that are given or refused for one follow


async def wish_for_profile(context: Context, template: Wish, typed: str) -> Wish | None:
    """Fill in the template with the person whom OpenAlex knows by this address or ORCID."""
    if not (ask := catalogue(context.resources, asker=context.request.user)):
        return None
    if OPENALEX_AUTHOR.fullmatch(typed) and len(typed) > 4:  # A2 is a collaboration
        profile = await _profile(ask, typed)
        return replace(template, name=profile.name, profiles=((profile.id, True),))
    if ORCID.fullmatch(typed) and (found := await ask.profile(_profile_key(typed))):
        return replace(template, name=found.name, orcid=read_orcid(typed))
    return None


def _profile_key(typed: str) -> str:
    if ORCID.fullmatch(typed):
        return f"orcid:{read_orcid(typed)}"
    if found := OPENALEX_AUTHOR.fullmatch(typed):
        return found[1].upper()
    raise BadInput(
        f"“{clip(typed, 60)}” is no author's profile. Give an ORCID, or an address such as "
        "https://openalex.org/A5025255782"
    )


async def _profile(ask: Catalogue, typed: str) -> Profile:
    if profile := await ask.profile(_profile_key(typed)):
        return profile
    raise BadInput(f"OpenAlex has no profile {clip(typed, 60)}.")


def _name_and_profile(call: Call) -> tuple[str, str]:
    """Split off a profile typed after the name. A short id such as A2 may be a name."""
    name, _, last = call.text("name").rpartition(" ")
    is_profile = "://" in last or ORCID.fullmatch(last) or OPENALEX_AUTHOR.fullmatch(last)
    if name and is_profile and len(last) > 4 and not call.flag("profile"):
        return name, last
    return call.text("name"), call.text("profile")


async def link(context: Context) -> Reply:
    call = context.call
    name, typed = _name_and_profile(call)
    follow = await context.followed_person(name)
    if changes := bool(typed) or call.flag("undo"):
        context.require_editor()
    if not (ask := catalogue(context.resources, asker=context.request.user)):
        if changes:
            raise BadInput(f"{OFF} Nothing was changed.")
        return Reply((note(OFF),))
    said = []
    if call.flag("undo"):
        keys = linked = (await context.database.read(profiles.linked, [follow.id]))[follow.id]
        if typed:
            keys = [
                (await _profile(ask, typed)).id if ORCID.fullmatch(typed) else _profile_key(typed)
            ]
        if not keys:
            raise BadInput(f"{follow.title} has no profile to unlink.")
        follow = await context.database.write(_set_profiles, context, follow, keys, False)
        said = [f"Unlinked {follow.title} from {', '.join(keys)}, which I will not link again."]
        if keys[0] not in linked:
            said = [f"{follow.title} was not linked to {keys[0]}, and now never will be."]
    elif typed:
        profile = await _profile(ask, typed)
        follow = await context.database.write(_set_profiles, context, follow, [profile.id], True)
        said = [f"Linked {follow.title} to the profile of {profile.name}, {profile.id}."]
    context.announcements += said
    done = [note(*said)] if said else []
    try:
        return Reply((*done, *await _link_cards(context, ask, follow)))
    except OpenAlexError as error:  # a wrong link can still be seen and undone
        stored = [_card(follow, link, None) for link in await _shown_links(context, follow)]
        if not (said or stored):
            raise
        return Reply((*done, *stored, note(str(error), tone=Tone.WARNING)))


async def sources_chosen(context: Context) -> Card | None:
    """Explain what `settings --sources all` will bring, and what it will not."""
    if SOURCES.of(context.destination) != "all":
        return None
    if not context.resources.contacts(NAME):
        return note(f"{OFF} Only arXiv's papers will come.", tone=Tone.WARNING)
    return note(
        "Digests will also have followed people's new papers from journals, bioRxiv, medRxiv and "
        "SSRN. Earlier ones are not posted. They come from each person's OpenAlex profile, which "
        f"{context.spelt('link')} with a name shows or corrects."
    )


def _set_profiles(
    tx: Tx, context: Context, follow: Follow, keys: list[str], theirs: bool
) -> Follow:
    """Record that these profiles are the person's, or that they are someone else's."""
    if not (current := follows.locked(tx, follow.id)):
        raise BadInput(f"{follow.title} is no longer followed here, so nothing was changed.")
    if not context.owns(current):
        raise not_theirs(follow)
    said = dict(current.wish.profiles) | dict.fromkeys(keys, theirs)
    if len(said) > MOST_PROFILES:
        raise BadInput(
            f"At most {MOST_PROFILES} profiles can be linked or unlinked for one person."
        )
    changed = replace(current, wish=replace(current.wish, profiles=tuple(sorted(said.items()))))
    follows.rewrite(tx, [changed])
    if not theirs:
        # An ORCID that was only found may be the stranger's. If not, it is found again.
        links = profiles.links_of(tx, [follow.id])[follow.id]
        found = (link.key for link in links if link.is_orcid and link.origin != BY_ORCID)
        profiles.unlink(tx, follow.id, {*keys, *found})
    return changed


async def _shown_links(context: Context, follow: Follow) -> list[Link]:
    links = (await context.database.read(profiles.links_of, [follow.id]))[follow.id]
    return [link for link in links if not link.is_orcid][:MOST_SHOWN]


async def _link_cards(context: Context, ask: Catalogue, follow: Follow) -> list[Card]:
    await linking.link_now(context.resources, ask, follow)
    links = await _shown_links(context, follow)
    cards = [_card(follow, link, await ask.profile(link.key)) for link in links]
    if not cards:
        how = context.dialect.option("profile", "ADDRESS")
        cards.append(
            note(
                f"{follow.title} is linked to no profile at OpenAlex. I look for one on their "
                f"known arXiv papers and by their ORCID, never by name. To give one, add {how}."
            )
        )
    listed = (await context.database.read(profiles.papers_of, [follow.id]))[follow.id]
    return cards + announcements.offer_card(context.destination, follow, listed)


def _card(follow: Follow, link: Link, profile: Profile | None) -> Card:
    origins = {GIVEN: "given by hand", BY_ORCID: "has their ORCID"}
    facts = (
        [*profile.institutions[:1], plural(profile.works, "work"), *profile.topics[:2]]
        if profile
        else []
    )
    undo = Call.of("link", name=follow.title, profile=link.key, undo=True)
    return Card(
        title=clip(profile.name, 100) if profile else link.key,
        url=f"https://openalex.org/{link.key}",
        tag=f"{link.key} · OpenAlex",
        lines=(line(" · ".join([*facts, origins.get(link.origin, f"found on {link.origin}")])),),
        buttons=(Button("Not them", undo, primary=True),),
    )

"""English words that stand around names, or in place of them, and are not part of any."""

from bot.text.folding import words


def _listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Those that are written in lower case within a full name.
LOWER_CASE_PARTICLES = _listed("""
    al bin da das de del della den der di do dos du e el la las le los op ten ter van von y zu""")
INSTITUTIONS = _listed("""
    university universities univ universite universitat universitaet universidad universidade
    universita universiteit institute institut instituto istituto college school department dept
    laboratory laboratories lab labs center centre academy foundation corporation inc ltd llc gmbh
    hospital observatory polytechnic ecole google deepmind microsoft nvidia openai anthropic
    caltech epfl inria cnrs cern""")
HEADINGS = _listed("""
    name names author authors coauthors people person persons researcher researchers member members
    faculty staff student students postdoc postdocs postdoctoral doctoral phd graduate undergraduate
    undergraduates alumni professor professors collaborators colleagues friends visitors visiting
    interns advisors scientist scientists investigator investigators watchlist roster following
    followed former our research reading group groups seminar project arxiv total others
    favorite favourite favorites favourites unknown tbd tba vacant untitled updated science sciences
    learning vision physics mathematics engineering robotics theory language computer nlp""")
PROSE = _listed("""
    the and of for from with are is was were this these those that please follow add here
    who which should would thanks thank hello regards about into not""")
COLLECTIVES = _listed("collaboration collaborations consortium team")
# An index with few papers cannot yet tell these from names.
SUBJECTS = _listed("""
    adversarial agents algebra algebraic algorithms alignment analysis artificial astronomy
    astrophysics attention bayesian biology causal chemistry classification climate combinatorics
    communication complexity computation computational computing condensed cosmic cosmology
    cryptography data design detection diffusion dynamics economics energy equations estimation
    evolution exoplanets fairness federated folding formation galaxies galaxy generation
    generative genomics geometry graph graphs gravitational gravity holes imaging inference
    inflation information intelligence interpretability language learning lensing llm llms
    materials mathematics mechanics methods model modeling modelling models molecular multimodal
    networks neural neuroscience neutrino neutrinos nuclear optics optimisation optimization
    oscillations particle photonics physics plasma privacy probability processing protein quantum
    reasoning recognition reinforcement relativity retrieval robotics robots safety scaling
    security segmentation simulation simulations spectroscopy statistical statistics stellar
    structure superconductivity supernovae systems theory topological topology transformers
    universe vision waves""")
PAGE_WORDS = _listed("""
    academic accessibility address admin administrative admissions apply assistant associate awards
    blog building calendar campus candidate careers conference contact content cookie cookies
    copyright courses curriculum director directions directory download education email emeritus
    engineer events facebook faq fellow funding gallery github homepage imprint instagram join
    latest lecturer legal linkedin links login manager map media meeting menu navigation news
    newsletter notice office openings opportunities outreach overview papers phone photo photos
    policy positions previous profile projects publications recent reserved resources retreat
    rights scholar scientific search senior settings sitemap social software statement subscribe
    support talks teaching technical terms toggle twitter view website welcome workshop youtube""")
# One of these may be part of a name. Two together, as in Dark Matter, are not one.
ALSO_NAMES = _listed("""
    back big black code dark deep early fellows field fields hole home jobs large learn machine main
    matter more new next open page read site skip star stars string top us""")


def is_affiliation(text: str) -> bool:
    """Whether it is an institution or a role, such as may follow a name."""
    found = set(words(text))
    return bool(found & INSTITUTIONS or found & HEADINGS) and not found & COLLECTIVES


def is_full_name(text: str) -> bool:
    """Whether what precedes any comma is more than a surname with its particles."""
    particles = text.partition(",")[0].split()[:-1]
    return any(word.casefold() not in LOWER_CASE_PARTICLES for word in particles)

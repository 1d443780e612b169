"""Sites about a person, where a wrong fact is published under somebody's name."""

import re

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Graph, Node

_SITE = r"(?:web ?site|site|web ?page|home ?page|page|blog)"
_ROLE = (
    r"(?:designer|photographer|illustrator|artist|painter|writer|author|poet|journalist|musician"
    r"|singer|actor|actress|architect|developer|engineer|researcher|professor|scientist|chef|coach"
    r"|consultant|freelancer|speaker|founder|ceo|colleague|friend|wife|husband|partner|mother"
    r"|father|mum|mom|dad|sister|brother|daughter|son|grandmother|grandfather|person)"
)
_PERSONAL_PHRASES = (
    "portfolio|résumé|resumé|cv|curriculum vitae|bio(?!-)|biography|about[ -]me",
    rf"(?:my|his|her|online|\w+['’]s) resume|resume {_SITE}",
    rf"(?:personal|academic|memorial|author|{_ROLE}['’]s) {_SITE}",
    "(?:my|his|her) (?:own )?home ?page",
    rf"{_SITE} (?:about|for) myself",
    rf"{_SITE} (?:about|for) (?:[\w.'’-]+,? ){{1,5}}{_ROLE}(?!-| (?:tool|portal|doc|program))",
)
_PERSONAL = re.compile(rf"\b(?:{'|'.join(_PERSONAL_PHRASES)})\b", re.IGNORECASE)
_HOLDINGS = re.compile(
    r"\b(?:(?:investment|stock|crypto|loan|patent|property|product) portfolio"
    r"|portfolio (?:tracker|manag|rebalanc|optimi|risk|analy|compan)\w*"
    r"|(?:cv|résumé|resume) (?:pars|screen|upload)\w*)",
    re.IGNORECASE,
)
_NAMED = re.compile(
    rf"(?i:\b{_SITE} (?:about|for)) (?P<after>\w[\w.'’-]*(?: \w[\w'’-]*){{1,2}})"
    rf"|(?P<before>\w[\w.-]* \w[\w-]*)['’]s (?i:{_SITE})\b"
)
_NOT_A_NAME = re.compile(
    r"the|our|my|new|inc|ltd|llc|corp|co|gmbh|labs|studios?|group|bank|caf[eé]|coffee|bakery"
    r"|university|school|club|cloud|software|systems|api|app|pro|city|day|week",
    re.IGNORECASE,
)


def is_about_person(request: str) -> bool:
    """Whether a request reads as one for a site about a person. It goes by English words."""
    words = _HOLDINGS.sub("", " ".join(request.split()))
    if _PERSONAL.search(words):
        return True
    return any(_is_name(found["after"] or found["before"]) for found in _NAMED.finditer(words))


def _is_name(phrase: str) -> bool:
    """Two capitalised words, with nothing in or after them that marks a firm or a thing."""
    words = phrase.split()
    if not all(word[0].isupper() and not word.isupper() for word in words[:2]):
        return False
    capitalised = [word.strip(".") for word in words if word[0].isupper()]
    return not any(_NOT_A_NAME.fullmatch(word) for word in capitalised)


def unreviewed(graph: Graph) -> list[Node]:
    """In a chain for a site about a person, the Investigate steps that reach Create unreviewed."""
    if not is_about_person(graph.initialiser.request):
        return []
    reviews = {node.id for node in graph.nodes if node.type == "review"}
    creates = {node.id for node in graph.nodes if node.type == "create"}
    open_edges = tuple(edge for edge in graph.edges if edge.source not in reviews)
    cut_at_reviews = graph._replace(edges=open_edges)
    return [
        node
        for node in graph.nodes
        if node.type == "investigate" and creates.intersection(cut_at_reviews.downstream(node.id))
    ]


def missing_reviews(graph: Graph) -> list[Operation]:
    """The edits that put a review after each of those steps."""
    return [Operation("insert", type="review", after=node.id) for node in unreviewed(graph)]

"""The words that tell what a form or its button does, in the languages that we know them in."""

from enum import StrEnum, auto

from hwcrawl.languages import phrases


class Kind(StrEnum):
    """Why a form is not used."""

    LOGIN = auto()
    SIGN_UP = "sign-up"
    CONTACT = auto()
    SUBSCRIBE = auto()
    ORDER = auto()
    UPLOAD = auto()
    EDIT = auto()
    DELETE = auto()
    VOTE = auto()
    CAPTCHA = auto()
    MENU = auto()
    """Changes the language, the page or the look of the page."""
    SCRIPT = auto()
    """Cannot be sent without running the page's scripts."""
    UNSURE = auto()


SEARCH = phrases("search")
RESULTS = phrases("results")
APPLY = phrases("apply")
GO = phrases("go")
BARE_GO = phrases("bare_go")
ASIDE = phrases("aside")
ROW = phrases("row")
ADD_ROW = phrases("add_row")
REMOVE_ROW = phrases("remove_row")
AND = phrases("and")

COMMANDS = {
    Kind.DELETE: phrases("command_delete"),
    Kind.SIGN_UP: phrases("command_sign_up"),
    Kind.LOGIN: phrases("command_login"),
    Kind.SUBSCRIBE: phrases("command_subscribe"),
    Kind.ORDER: phrases("command_order"),
    Kind.UPLOAD: phrases("command_upload"),
    Kind.VOTE: phrases("command_vote"),
    Kind.CONTACT: phrases("command_contact"),
    Kind.EDIT: phrases("command_edit"),
}
"""What a button says when it changes something."""

SEND = phrases("send")
ENQUIRY = phrases("enquiry")
UPDATE = phrases("update")
PERSONAL = phrases("personal")
TRANSACTION = phrases("transaction")
MAILING = phrases("mailing")
SETTINGS = phrases("settings")
PAYMENT = phrases("payment")
SECRET = phrases("secret")
MENU = phrases("menu")

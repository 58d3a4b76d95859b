"""Forms shaped like those of the field, written and model-labelled for these tests."""

from tests.forms.pages import select, ticks


def get(action, controls, button="", attributes=""):
    pressed = f'<input type=submit value="{button}">' if button else ""
    return f'<form action="{action}" {attributes}>{controls}{pressed}</form>'


def post(action, controls, button="", attributes=""):
    return get(action, controls, button, f"method=post {attributes}")


def hidden(name, value):
    return f'<input type=hidden name="{name}" value="{value}">'


STATUS = "Status " + select("st", "|All", "open", "closed")
OWNER = "Owner " + select("ow", "|Any", "ann", "bob")
DASHES = select("maker", "|---------", "a", "b") + select("colour", "|---------", "c", "d")

SEARCHES = {
    "blog box": get("/", "<input name=s>"),
    "bare q": get("/r", "<input name=q>", "Go"),
    "icon button": get("/r", "<input type=search name=t><button><i></i></button>"),
    "wiki": get(
        "/doku.php", hidden("do", "search") + hidden("id", "start") + "<input name=q>", "Search"
    ),
    "repository log": get(
        "/r/log/", select("qt", "log msg", "author") + "<input name=q>", "search"
    ),
    "full-text engine": get("/namazu.cgi", "検索式 <input name=query>", "検索"),
    "catalogue": post("/opac", hidden("action", "newsearch") + "Titel <input name=t>", "Suchen"),
    "court": post("/cases", "Party <input name=p> Filed <input name=f>", "Find cases"),
    "register": post("/r/search.do", "Surname <input name=n> Town <input name=t>", "Submit"),
    "old default button": get("/cgi/lookup", "Name <input name=n>", "Submit Query"),
    "orders": post("/orders", "Customer <input name=c>", "Search orders"),
    "rails": get("/books", "<input name='q[title]'><input type=submit name=commit value=Search>"),
    "exposed view": get("/news", DASHES + "<input type=submit id=edit-submit-news value=Apply>"),
    "posted filter": post("/list", STATUS + OWNER, "Update"),
    "posted filter with a box": post("/list", STATUS + "Name <input name=n>", "Apply"),
    "lists and Go": get("/cars", DASHES, "Go"),
    "list sent on change": get("/jobs", STATUS),
    "one list": get("/jobs", "Region " + select("r", "North", "South"), "Show"),
    "range only": get("/quakes", "<input name=mag_min><input name=mag_max>", "Submit"),
    "plain boxes": get("/people/", "Surname <input name=surname> Year <input name=year>", "Submit"),
    "staff directory": post("/staff", "Name <input name=n> E-mail <input name=email>", "Search"),
    "batch of ids": post("/genes", "Ids <textarea name=ids></textarea>", "Search"),
    "with an idle alert": get("/s", "<input name=q><input type=checkbox name=a> Alert me", "Go"),
    "French": post("/fonds", "Nom <input name=nom>", "Lancer la recherche"),
    "Spanish": post("/exp", "Apellido <input name=ap>", "Consultar"),
    "Russian": post("/dela", "Номер дела <input name=n>", "Найти"),
    "Chinese": post("/x", "名称 <input name=mc>", "查询"),
    "Welsh": get("/chwilio", "<input name=q>", "Chwilio"),
    "Latvian": post("/index.php", "<input name=keyword class=search-box>", "Meklēt"),
}

OTHERS = {
    "login": ("login", post("/in", "<input name=u><input type=password name=p>", "Search")),
    "first step of a login": ("login", post("/in", "<input name=user>", "Sign in")),
    "sign-up": ("sign-up", post("/u", "<input type=password name=a><input type=password name=b>")),
    "recovery": ("subscribe", post("/r", "<input type=email name=e>", "Find my account")),
    "contact": ("contact", post("/c", "<input name=n><textarea name=m></textarea>", "Go")),
    "enquiry": ("contact", post("/c", "<textarea name=query></textarea>", "Submit your query")),
    "newsletter": ("subscribe", get("/n", "<input name=email>", "OK")),
    "Japanese newsletter": ("subscribe", post("/n", "メール <input name=a>", "送信")),
    "cart": ("order", get("/p", select("size", "S", "M"), "Add to cart")),
    "basket": ("edit", get("/cart", "<input name=n value=1>", "Update")),
    "payment": ("order", post("/p", "<input name=n autocomplete=cc-number>", "Go")),
    "upload": ("upload", post("/search", "<input type=file name=f>", "Search")),
    "poll": ("vote", post("/p", ticks("radio", "a", "Yes", "No"), "Abstimmen")),
    "saved search": ("edit", post("/search", "<input name=q>", "Save search")),
    "search and replace": ("edit", post("/t", "<input name=q>", "Search and replace")),
    "alert on by default": (
        "edit",
        get(
            "/s", "<input name=q><input type=checkbox name=a checked> E-mail me new hits", "Search"
        ),
    ),
    "record": ("edit", post("/item", hidden("id", 7) + STATUS + OWNER, "Update")),
    "filled-in record": (
        "edit",
        post("/item/7", "<input name=title value=Emma>" + DASHES, "Update"),
    ),
    "new record": ("unsure", post("/items", "Title <input name=title>" + DASHES, "Submit")),
    "record of lists": ("unsure", post("/item/7", DASHES, "Update")),
    "record beside Delete": (
        "edit",
        post("/i", STATUS + "<button name=a>Apply</button>", "Delete"),
    ),
    "bulk action": ("edit", get("/l", STATUS + select("action", "|--", "delete"), "Go")),
    "lookup beside Save": ("edit", post("/a", "<input name=z><button>Find</button>", "Save")),
    "disabled Delete": ("delete", get("/x", STATUS + "<button disabled>Delete</button>")),
    "newsletter by name": ("subscribe", get("/newsletter.php", "<input name=a>")),
    "preferences": ("edit", post("/user/prefs", STATUS + OWNER, "Apply")),
    "hidden verb": ("delete", get("/x", hidden("op", "delete") + "<input name=q>", "Search")),
    "hidden method": ("delete", post("/x", hidden("_method", "delete") + STATUS, "Filter")),
    "verb in the address": ("delete", get("/items/delete", "<input name=q>", "Go")),
    "Russian delete": ("delete", get("/x", "<input name=q>", "Удалить")),
    "confirmed": ("edit", get("/x", STATUS, "Apply", "onsubmit='return confirm(1)'")),
    "SQL console": ("edit", get("/db", "<textarea name=query></textarea>", "Run SQL")),
    "language": ("menu", get("/", select("lang", "en", "de"), "Go")),
    "jump": ("menu", get("/go", select("to", "/a|A", "/b|B"), "Go")),
    "sort only": ("menu", get("/l", "Sort by " + select("s", "name", "date"), "Apply")),
    "export": ("menu", get("/l.csv", "<input type=checkbox name=h> with header", "Export")),
    "scripted": ("script", get("javascript:void(0)", "<input name=q>", "Search")),
    "nameless": ("script", get("/", "<input type=search>", "Search")),
    "CAPTCHA": ("captcha", post("/s", "<input name=q><div class=g-recaptcha></div>", "Search")),
    "coupon": ("unsure", get("/p", "Promo code <input name=coupon>", "OK")),
}

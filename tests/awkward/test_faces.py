"""JSF, by the markup that Mojarra writes and the protocol of its specification."""

from html import escape

import pytest

from hwcrawl.scripts import script_values
from tests.awkward.court import TOWNS, Reply, assert_complete, assert_whole, hidden, select
from tests.awkward.test_sessions import Sessions
from tests.crawl.harness import crawl

LINKS = {
    "plain": "mojarra.jsfcljs(document.getElementById('f'),{'f:next':'f:next','to':'PAGE'},'')",
    "myfaces": "return myfaces.oam.submitForm('f','f:next',null,[['to','PAGE']])",
    "ajax": "mojarra.ab(this,event,'action','@this','f:results',{'to':'PAGE'})",
    "chained": r"jsf.util.chain(this,event,'wait()','jsf.ajax.request(\'f:next\',event,"
    r"{render:\'@form \',\'to\':\'PAGE\',\'javax.faces.behavior.event\':\'action\'})')",
}
CHANGE = """ id="f:court" onchange="mojarra.ab(this,event,'valueChange',0,'f:towns')" """


class Faces(Sessions):
    """The server keeps each session's last few views. A partial request changes one in place."""

    prefix = "javax"
    link_script = LINKS["plain"]
    has_towns = False
    has_dates = False

    def in_session(self, visit):
        views = self.session.setdefault("views", {})
        sent = {name.removeprefix(f"{self.prefix}.faces."): v for name, v in visit.fields.items()}
        view = {"court": "", "asked": None, "page": 1, "error": ""}
        if sent:
            if sent["ViewState"] not in views:
                return self.expired(visit)
            view = self.executed(views[sent["ViewState"]], sent)
        key = sent["ViewState"] if "partial.ajax" in sent else f"-{next(self.serial)}:42"
        views.pop(key, None)
        self.session["views"] = dict([*views.items(), (key, view)][-4:])
        parts = self.parts(view, key)
        if "partial.ajax" not in sent:
            return self.page(parts["f"])
        updates = {name: parts[name] for name in sent["partial.render"].split()}
        updates[f"j_id1:{self.prefix}.faces.ViewState:0"] = key
        changes = "".join(f'<update id="{n}"><![CDATA[{x}]]></update>' for n, x in updates.items())
        return partial(f"<changes>{changes}</changes>")

    def executed(self, view, sent):
        """A value is checked against the list in the view, and a wrong one stops the action."""
        asked = {name.removeprefix("f:"): text for name, text in sent.items()}
        source = sent.get("source") if sent.get("behavior.event") else None
        if source == "f:court" and source in sent["partial.execute"].split():
            return view | {"court": asked["court"]}
        if source == "f:next" or "f:next" in (sent.get("f:next"), sent.get("f:_idcl")):
            return view | {"page": int(sent["to"])}
        if asked.get("town") not in (None, "", *TOWNS.get(view["court"], ())):
            return view | {"asked": None, "error": "Town: Validation Error: Value is not valid"}
        return view | {"asked": asked, "page": 1, "error": ""} if "f:j_idt12" in sent else view

    def parts(self, view, key):
        towns = select("f:town", "Town", TOWNS.get(view["court"], ())) * self.has_towns
        found = self.results(view["asked"], view["page"]) if view["asked"] else view["error"]
        parts = {
            "f:towns": f'<span id="f:towns">{towns}</span>',
            "f:results": f'<div id="f:results">{found}</div>',
        }
        state = hidden(name := f"{self.prefix}.faces.ViewState", key)
        return parts | {
            "f": f'<form id="f" method="post" action="/search.xhtml">{hidden("f", "f")}'
            + '<label>Party <input name="f:party"></label>' * (not self.has_towns)
            + select("f:court", "Court", TOWNS, view["court"], CHANGE * self.has_towns)
            + f'{parts["f:towns"]}<input type="submit" name="f:j_idt12" value="Search">'
            + parts["f:results"]
            + state.replace("<input", f'<input id="j_id1:{name}:0"')
            + "</form>"
        }

    def expired(self, visit):
        name = "javax.faces.application.ViewExpiredException"
        if f"{self.prefix}.faces.partial.ajax" in visit.fields:
            return partial(f"<error><error-name>{name}</error-name></error>")
        return Reply(f"<html><body>{name}</body></html>", 500)

    def pager(self, asked, page, pages):
        call = escape(self.link_script.replace("PAGE", str(page + 1)))
        return f'<a id="f:next" href="#" onclick="{call};return false">Next</a>' * (page < pages)


def partial(body):
    text = f"<?xml version='1.0' encoding='UTF-8'?>\n<partial-response>{body}</partial-response>"
    return Reply(text, headers=(("Content-Type", "text/xml"),))


@pytest.mark.parametrize("link", LINKS)
def test_each_kind_of_link_pages_on_and_expired_views_are_made_again(tmp_path, link):
    site = Faces(link_script=LINKS[link], cap=40, restarts=[25])
    assert_complete(crawl(site, tmp_path, width=4), site)


@pytest.mark.parametrize(("prefix", "restart"), [("javax", 4), ("javax", 12), ("jakarta", 30)])
def test_a_list_is_filled_by_a_partial_response(tmp_path, prefix, restart):
    site = Faces(
        prefix=prefix, link_script=LINKS["ajax"], has_towns=True, cap=20, restarts=[restart]
    )
    assert_complete(crawl(site, tmp_path, width=2), site)
    assert any(visit.fields.get("f:town") == "Frome" for visit in site.visits)


@pytest.mark.parametrize("lost", ['<redirect url="/search"/>', "<changes><update"])
def test_a_partial_reply_that_redirects_or_breaks_off_ends_no_list(tmp_path, lost):
    class Losing(Faces):
        def expired(self, visit):
            return partial(lost) if "to" in visit.fields else super().expired(visit)

    site = Losing(link_script=LINKS["ajax"], counts=False, restarts=[16])
    assert_whole(crawl(site, tmp_path), site)


def test_a_primefaces_call_is_read():
    assert script_values('PrimeFaces.ab({s:"f:go",f:"f",u:"f:list"});return false;') == {
        "javax.faces.partial.ajax": "true",
        "javax.faces.source": "f:go",
        "javax.faces.partial.execute": "@all",
        "javax.faces.partial.render": "f:list",
        "f:go": "f:go",
    }

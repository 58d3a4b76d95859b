"""Result lists shaped like those of well-known software. The markup is written from scratch."""

# ruff: noqa: E501

from tests.results.site import Template

MENU = "".join(
    f'<li><a href="/{n}">{n.title()} us</a></li>' for n in ["about", "visit", "join", "help"]
)
RECENT = "".join(
    f'<li><a href="/item/{n}">A longer headline about the event number {n}</a>'
    f'<span class="post-date">March {n}, 2021</span></li>'
    for n in range(1, 13)
)
CHROMES = {
    "bare": "<body>{form}{main}</body>",
    "blog": f"""<body class="search search-results has-sidebar"><div id="page">
        <header><h1><a href="/">Notes</a></h1><nav><ul>{MENU}</ul></nav></header>
        <div id="content"><div id="primary"><main>{{main}}</main></div>
        <div id="secondary"><section class="widget">{{form}}</section>
        <section class="widget"><h2>Recent posts</h2><ul>{RECENT}</ul></section>
        <table id="wp-calendar"><tr><td><a href="/2021/3/1">1</a><td>2<td><a href="/2021/3/3">3</a>
        <tr><td><a href="/2021/2">« Feb</a><td><td id="next"><a href="/2021/4">Apr »</a></table>
        </div></div><footer>© 2021. 12,400 articles online.</footer></div></body>""",
    "facets": f"""<body><div class="container"><ul class="list-unstyled">{MENU}</ul>{{form}}
        <div class="row"><div class="col-3"><div class="card"><h3>Author</h3>
        <ul class="list-unstyled">{{facets}}</ul><a href="/search?q={{q}}&amp;more=by">more »</a></div>
        <div class="card"><h3>New</h3><ul>{RECENT}</ul></div></div>
        <div class="col-9"><p>Did you mean <a href="/search?q={{q}}s">{{q}}s</a>?</p>
        Sort by <a href="/search?q={{q}}&amp;sort=1">date</a> {{main}}</div></div></div></body>""",
    "tables": f"""<BODY BGCOLOR=white><TABLE WIDTH=100%><TR><TD COLSPAN=2><FONT SIZE=5>Library
        <TR><TD VALIGN=top><A HREF=/>Home</A><BR><A HREF=/a>About</A><BR><A HREF=/h>Hours</A>
        <UL>{MENU}</UL><TD><TABLE><TR><TD>Words:<TD>{{form}}<TR><TD>Hint:<TD>Use * for any ending
        </TABLE><HR>{{main}}</TD></TR><TR><TD>Webmaster<TD>Updated 2004</TABLE></BODY>""",
}
PLAIN = "{count}{items}{pager}"


def table(head, attributes=""):
    return f"{{count}}<table {attributes}>{head}{{items}}</table>{{pager}}"


def header(names, cell="th"):
    return "<tr>" + "".join(f"<{cell}>{name}</{cell}>" for name in names.split(",")) + "</tr>"


GALLERY = {
    "blog articles": Template(
        '<header class="page-header"><h1>Search results</h1></header>' + PLAIN,
        """<article id="post-{id}" class="post-{id} post type-post hentry category-{genre} ((tag-{tag}))">
        <header class="entry-header">[[<span class="sticky">Featured</span>]]
        <h2 class="entry-title"><a href="{url}" rel="bookmark">{title}</a></h2></header>
        <div class="entry-summary"><p>{text} <a class="more-link" href="{url}#more">Continue reading
        <span class="screen-reader-text">{title}</span></a></p></div><footer class="entry-footer">
        <span class="byline">by <a href="/author/{slug}/">{author}</a></span>
        <span class="posted-on"><a href="{url}"><time class="published">{date}</time></a></span>
        <span class="tags-links">((<a href="/tag/{tag}/" rel="tag">{tag}</a>))</span></footer></article>""",
        "title author date",
        "/2021/post-{id}/",
        count="",
        pager='<div class="nav-links"><div class="nav-previous"><a href="{next}">← Older posts</a></div></div>',
        nothing='<article class="post no-results"><h1>Nothing Found</h1><p>Sorry, but nothing matched your search terms. Please try again with some different keywords.</p></article>',
    ),
    "blog blocks": Template(
        '{count}<div class="wp-block-query"><ul class="wp-block-post-template">{items}</ul>{pager}</div>',
        """<li class="wp-block-post post-{id}"><div class="wp-block-group">
        [[<figure><a href="{url}"><img src="/up/{id}.jpg"></a></figure>]]
        <h2 class="wp-block-post-title"><a href="{url}">{title}</a></h2>
        <div class="wp-block-post-content"><p>{text}</p>((<p>On {tag} and {text}</p>))</div>
        <div class="wp-block-post-date"><time><a href="{url}">{date}</a></time></div></div></li>""",
        "title date",
        "/?p={id}",
    ),
    "whole posts": Template(
        PLAIN,
        """<article class="post"><h2><a href="{url}">{title}</a></h2><div class="entry-content">"""
        + "".join(
            f'((<p>{{text}} <a href="/{{tag}}-{{id}}-{n}/">{{tag}}</a> {{text}}</p>))'
            for n in range(6)
        )
        + "</div></article>",
        "title",
        "/post-{id}/",
        count="",
    ),
    "wiki hits": Template(
        '<div class="search_fulltextresult"><h2>Fulltext results:</h2><dl class="search_results">{items}</dl></div>{pager}',
        """<div class="search_fullpage_result"><dt><a href="{url}" class="wikilink1">{title}</a></dt>
        <dd class="meta"><span class="hits">{rank} Hits</span>, <span class="lastmod">Last modified:
        <time>{date}</time></span></dd>[[<dd class="snippet">{text}</dd>]]</div>""",
        "title date",
        "/doku.php?id=page{id}",
        '<strong class="search_hit">{}</strong>',
        count="",
    ),
    "cms search": Template(
        '{count}<ol class="search-results node-results">{items}</ol>{pager}',
        """<li><h3 class="search-result__title"><a href="{url}">{title}</a></h3>
        <div class="search-result__snippet-info"><p class="search-result__snippet">… {text} …</p>
        <p class="search-result__info"><span><a href="/user/{slug}" class="username">{author}</a></span>
        - {date}</p></div></li>""",
        "title author date",
        "/node/{id}",
        "<strong>{}</strong>",
    ),
    "cms view": Template(
        '<div class="view"><div class="view-header">{count}</div><div class="view-content">{items}</div>{pager}</div>',
        """<div class="views-row views-row-{rank} views-row-{parity}">
        <div class="views-field views-field-title"><span class="field-content"><a href="{url}">{title}</a></span></div>
        [[<div class="views-field views-field-note"><div class="field-content">{note}</div></div>]]
        <div class="views-field views-field-year"><span class="views-label">Year: </span><span class="field-content">{year}</span></div>
        <div class="views-field views-field-author"><div class="field-content">{author}</div></div></div>""",
        "title note year author",
        "/node/{id}",
        count="Displaying {first} - {last} of {total}",
    ),
    "forum posts": Template(
        PLAIN,
        """<div class="search post bg{parity}"><div class="inner"><dl class="postprofile">
        <dt class="author">by <a href="/memberlist.php?mode=viewprofile&amp;u={slug}">{author}</a></dt>
        <dd class="search-result-date">{date}</dd><dd>Forum: <a href="/viewforum.php?f={genre}">{genre}</a></dd>
        <dd>Replies: <strong>{year}</strong></dd></dl><div class="postbody"><h3><a href="{url}">{title}</a></h3>
        <div class="content">{text}</div></div><ul class="searchresults"><li><a href="{url}">Jump to post</a></li></ul></div></div>""",
        "title author date genre year",
        "/viewtopic.php?p={id}#p{id}",
        '<span class="posthilit">{}</span>',
        count='<h2>Search found {total} matches: <a href="/search?q={q}">{q}</a></h2>',
    ),
    "forum topics": Template(
        """{count}<div class="forumbg"><ul class="topiclist"><li class="header"><dl><dt>Topics</dt>
        <dd class="posts">Replies</dd><dd class="lastpost">Last post</dd></dl></li></ul>
        <ul class="topiclist topics">{items}</ul></div>{pager}""",
        """<li class="row bg{parity}"><dl class="row-item"><dt><div class="list-inner">
        <a href="{url}" class="topictitle">{title}</a><br>[[<div class="pagination"><a href="{url}">1</a>
        <a href="{url}&amp;start=10">2</a></div>]]<div class="left-box">by <a href="/memberlist.php?u={slug}"
        class="username">{author}</a> » <time>{date}</time> » in <a href="/viewforum.php?f={genre}">{genre}</a>
        </div></div></dt><dd class="posts">{year} <dfn>Replies</dfn></dd>
        <dd class="lastpost"><a href="/viewtopic.php?p=9{id}#p9{id}"><i class="icon"></i></a></dd></dl></li>""",
        "title author date genre year",
        "/viewtopic.php?t={id}",
    ),
    "bug list": Template(
        table(header("ID ▲,Product,Assignee,Summary,Changed"), 'class="bz_buglist"'),
        """<tr id="b{id}" class="bz_bugitem bz_{genre} bz_row_{parity}"><td><a name="b{id}" href="{url}">{id}</a>
        <span style="display: none">[SEC]</span></td><td><span title="x">{genre}</span></td><td>{author}</td>
        <td><a href="{url}">{title}</a></td><td>{date}</td></tr>""",
        "id title genre author date",
        "/show_bug.cgi?id={id}",
        count='<span class="bz_result_count">{total} bugs found.</span>',
        nothing='<span class="zero_results">Zarro Boogs found.</span><ul><li><a href="/enter_bug.cgi">File a new bug</a></li><li><a href="/query.cgi">Edit this search</a></li></ul>',
    ),
    "grouped issues": Template(
        '<form method="post"><table class="list issues"><thead>'
        + header('<input type="checkbox">,#,Project,Subject,Author,')
        + "</thead><tbody>{items}</tbody></table></form>{pager}{count}",
        """<tr id="issue-{id}" class="hascontextmenu {parity} issue"><td><input type="checkbox" name="ids"></td>
        <td class="id"><a href="{url}">{id}</a></td><td><a href="/projects/{genre}">{genre}</a></td>
        <td class="subject"><a href="{url}">{title}</a></td><td><a href="/users/{slug}">{author}</a></td>
        <td class="buttons"><a href="/issues/{id}/edit">Edit</a> <a href="/issues/{id}/delete">Delete</a></td></tr>""",
        "id title genre author",
        "/issues/{id}",
        group='<tr class="group"><td colspan="6"><span class="name">{name}</span> <span class="count">4</span></td></tr>{items}',
        count='<span class="items">({first}-{last}/{total})</span>',
        nothing='<p class="nodata">No data to display</p>',
    ),
    "pager in table": Template(
        '<table class="list">'
        + header("ID,Activity,Title,Creator")
        + '{items}<tr class="navigation"><th colspan="2">{count}</th><td colspan="2">{pager}</td></tr></table>',
        '<tr><td>{id}</td><td class="date">{rank} days ago</td><td><a href="{url}">{title}</a></td><td>{author}</td></tr>',
        "id title author",
        "/issue{id}",
        group='<tr><th class="group" colspan="4">{name}</th></tr>{items}',
        count="{first}..{last} out of {total}",
    ),
    "admin change list": Template(
        '<form id="changelist-form"><div class="results"><table id="result_list"><thead>'
        + header(
            '<input type="checkbox">,<div class="text"><a href="?o=1">Title</a></div>,Author,Year,In print'
        )
        + "</thead><tbody>{items}</tbody></table></div>{pager}{count}</form>",
        """<tr><td class="action-checkbox"><input type="checkbox" value="{id}"></td>
        <th class="field-title"><a href="{url}">{title}</a></th><td>{author}</td><td>{year}</td>
        <td><img src="/yes.svg" alt="True"></td></tr>""",
        "title author year",
        "/admin/shop/book/{id}/",
        count='<span class="small quiet">{total} results (<a href="?">9000 total</a>)</span>',
        nothing='<span class="small quiet">0 results (<a href="?">9000 total</a>)</span>',
    ),
    "admin with icons": Template(
        table(
            "<thead>" + header("&nbsp;,Title,Author,Note") + "</thead>", 'class="table model-list"'
        ),
        """<tr><td class="list-buttons-column"><a class="icon" href="/admin/book/edit/?id={id}"><span class="fa"></span></a>
        <a class="icon" href="{url}" title="View Record"><span class="fa"></span></a>
        <form method="POST" action="/admin/book/delete/"><button>Delete</button></form></td>
        <td class="col-title">{title}</td><td>{author}</td><td>{note}</td></tr>""",
        "title author note",
        "/admin/book/details/?id={id}",
        count='<ul class="nav nav-tabs"><li><a href="/search?q={q}">List ({total})</a></li></ul>',
        nothing='<ul class="nav nav-tabs"><li><a href="/search?q={q}">List (0)</a></li></ul><table class="table model-list"><tr><td colspan="999">There are no items in the table.</td></tr></table>',
    ),
    "library table": Template(
        table("", 'class="table table-striped"'),
        """<tr><td class="selectcol"><input type="checkbox"></td><td class="numcol">{rank}.</td><td class="bibliocol">
        <a href="{url}" class="title">{title}</a><span class="byAuthor">by </span><ul class="author resource_list">
        <li><a href="/opac-search.pl?q=au:{slug}">{author}</a></li></ul>
        [[<span class="results_summary note"><span class="label">Notes: </span>{note}</span>]]
        <span class="results_summary publisher"><span class="label">Published: </span><span>{year}</span></span>
        <div class="actions-menu"><a href="/opac-reserve.pl?biblionumber={id}">Place hold</a></div></td></tr>""",
        "title author note year",
        "/opac-detail.pl?biblionumber={id}",
        '<span class="term">{}</span>',
        count="<h1>Your search returned {total} results.</h1>",
    ),
    "discovery layer": Template(
        '{count}<div id="documents" class="documents-list">{items}</div>{pager}',
        """<article class="document document-position-{rank}"><header class="documentHeader row">
        <h3 class="index_title"><span class="document-counter">{rank}. </span><a href="{url}">{title}</a></h3>
        <form><label><input type="checkbox">Bookmark</label></form></header><dl class="document-metadata row">
        <dt class="col-md-3">Author:</dt><dd class="col-md-9">{author}</dd>
        [[<dt class="col-md-3">Note:</dt><dd class="col-md-9">{note}</dd>]]
        <dt class="col-md-3">Subjects:</dt>((<dd class="col-md-9">{tag}</dd>))
        <dt class="col-md-3">Published:</dt><dd class="col-md-9">{year}</dd></dl></article>""",
        "title author note year",
        "/catalog/{id}",
        count="<span><strong>{first}</strong> - <strong>{last}</strong> of <strong>{total:,}</strong></span>",
    ),
    "data portal": Template(
        '{count}<ul class="dataset-list list-unstyled">{items}</ul>{pager}',
        """<li class="dataset-item"><div class="dataset-content"><h2 class="dataset-heading">
        <a href="{url}">{title}</a></h2>[[<div>{note}</div>]]</div><ul class="dataset-resources list-unstyled">
        ((<li><a href="{url}" class="badge">{tag}</a></li>))</ul></li>""",
        "title note",
        "/dataset/set-{id}",
        count='<h1>{total:,} datasets found for "{q}"</h1>',
    ),
    "commit log": Template(
        table("", 'class="commit_search"'),
        """<tr class="{parity}"><td title="x"><i>{date}</i></td><td class="author">
        <a class="list" href="/?p=r.git;a=search;s={slug};st=author">{author}</a></td>
        <td><a class="list subject" href="{url}">{title}</a><br>{text}</td><td class="link">
        <a href="{url}">commit</a> | <a href="/?p=r.git;a=commitdiff;h={id}">commitdiff</a> |
        <a href="/?p=r.git;a=tree;h={id}">tree</a></td></tr>""",
        "title author date text",
        "/?p=r.git;a=commit;h={id}",
        '<span class="match">{}</span>',
        count="",
    ),
    "definition runs": Template(
        "{count}<dl>{items}</dl>{pager}",
        """<dt>{rank}. <strong><a href="{url}">{title}</a></strong> (score: {year})<dd><strong>Author</strong>:
        <em>{author}</em><dd><strong>Date</strong>: <em>{date}</em><dd>{text}<dd><a href="{url}">{url}</a>
        ({id} bytes)<br><br>""",
        "title author date text",
        "/archive/msg{id}.html",
        '<strong class="keyword">{}</strong>',
        count="<p><strong>Total {total} documents matching your query.</strong></p>",
    ),
    "one list each": Template(
        PLAIN,
        """<dl><dt><strong><a href="{url}">{title}</a></strong><img src="/star.gif" alt="*"></dt>
        <dd>{text}<br><em><a href="{url}">{url}</a></em> <font size="-1">{date}, {id} bytes</font></dd></dl>""",
        "title text",
        "/docs/{id}.html",
        "<strong>{}</strong>",
        count="<strong>Documents {first} - {last} of {total} matches.</strong>",
    ),
    "headings and paragraphs": Template(
        "<h2>Results</h2>{count}<p>Best first.</p>{items}{pager}<p>Thank you for searching.</p>",
        '<h3><a href="{url}">{title}</a></h3><p>{text}</p>[[<p class="note">{note}</p>]]<p class="by">{author}</p><hr>',
        "title text note author",
        "/item/{id}",
    ),
    "lines": Template(
        PLAIN,
        '<a href="{url}">{title}</a> - {author}<br>{text}<br><font color="green">{date}</font><br><br>',
        "title author text date",
        "/item/{id}",
    ),
    "bold labels": Template(
        PLAIN,
        "<p><b>Title:</b> {title}<br>[[<b>Note:</b> {note}<br>]]<b>Author:</b> {author}<br><b>Year:</b> {year}</p>",
        "title note author year",
        mark="{}",
    ),
    "plain labels": Template(
        PLAIN,
        '<div class="hit"><b>{title}</b><br>Author: {author}<br>[[Note: {note}<br>]]Year: {year}<br></div>',
        "title note author year",
        mark="{}",
    ),
    "a table each": Template(
        PLAIN,
        """<table border="1"><tr><th>Title</th><td>{title}</td></tr>[[<tr><th>Note</th><td>{note}</td></tr>]]
        <tr><th>Author</th><td>{author}</td></tr><tr><th>Year</th><td>{year}</td></tr></table><br>""",
        "title note author year",
    ),
    "mail index": Template(
        "{count}<ul>{items}</ul>{pager}",
        '<LI><A HREF="{url}">{title}\n</A><A NAME="{id}">&nbsp;</A>\n<I>{author}\n</I>\n',
        "title author",
        "/pipermail/list/{id}.html",
    ),
    "only links": Template(
        "{count}<ol>{items}</ol>{pager}", '<li><a href="{url}">{title}</a></li>', "title", "/d/{id}"
    ),
    "shop grid": Template(
        PLAIN,
        """<div class="col-md-3"><div class="card h-100">[[<span class="badge">Sale</span>]]
        <a href="{url}"><img src="/i/{id}.jpg"></a><div class="card-body"><h5 class="card-title">
        <a href="{url}">{title}</a></h5><p class="card-text"><a href="/brand/{slug}">{author}</a></p>
        <span class="price">{price}</span></div><div class="card-footer"><input type="number" value="1">
        <a class="btn" href="/search?q={q}&amp;add-to-cart={id}">Add to cart</a></div></div></div>""",
        "title author price",
        "/product/p{id}/",
        group='<div class="row">{items}</div>',
        count="<p>Showing {first}–{last} of {total} results</p>",
    ),
    "grid table": Template(
        table(""),
        '<td align="center"><a href="{url}"><img src="/i/{id}.jpg"></a><br><a href="{url}">{title}</a><br>{price}</td>',
        "title price",
        "/product_info.php?products_id={id}",
        group="<tr>{items}</tr>",
        per_group=3,
    ),
    "utility cards": Template(
        '{count}<div class="grid grid-cols-3 gap-4">{items}</div>{pager}',
        """<a href="{url}" class="block rounded-lg p-4 hover:bg-gray-50"><div class="flex items-center">
        <p class="text-sm font-semibold">{title}</p>[[<p class="text-sm italic">{note}</p>]]
        <p class="text-sm text-gray-500">{author}</p></div><span class="hidden md:block">{year}</span></a>""",
        "title note author year",
        "/b/{id}",
        "<mark>{}</mark>",
    ),
    "cards without links": Template(
        PLAIN,
        '<div class="col"><h4>{title}</h4><div>{author}</div><div>{year}</div></div>',
        "title author year",
        group='<div class="row">{items}</div>',
        per_group=3,
    ),
    "grid view": Template(
        '{count}<div><table id="ctl00_Main_GridView1">'
        + header("&nbsp;,Title,Author,Year")
        + '{items}<tr><td colspan="4"><table><tr><td>{pager}</td></tr></table></td></tr></table></div>',
        """<tr style="color:#333"><td><a href="javascript:__doPostBack('ctl00$Grid','Select${rank}')">Select</a></td>
        <td><span id="ctl00_Grid_ctl{rank}_Label1">{title}</span></td><td>{author}</td><td>{year}</td></tr>""",
        "title author year",
    ),
    "header of plain cells": Template(
        table(header("Title,Author,Year", "td"), "border=1"),
        "<tr><td>{title}<td>{author}<td>{year}",
        "title author year",
    ),
    "repeated bold header": Template(
        table("", "cellpadding=2"),
        '<tr bgcolor="#eee"><td><font size=2>{title}</font><td><font size=2>{author}</font><td><a href="{url}">Details</a>',
        "title author",
        "/show.asp?ID={id}",
        group=header("<b>Title</b>,<b>Author</b>,", "td") + "{items}",
    ),
    "header of sort links": Template(
        table(
            '<tr><td colspan="2"><a href="?full=1">← T →</a></td>'
            + "".join(f'<td><a href="?sort={n}">{n}</a></td>' for n in ("title", "line 2", "genre"))
            + "</tr>"
        ),
        """<tr><td><input type="checkbox"></td><td><a href="/?row={id}&amp;do=edit">Edit</a></td>
        <td>{title}</td><td>{author}</td><td>{genre}</td></tr>""",
        "title author genre",
    ),
    "two-level header": Template(
        table(
            '<thead><tr><th rowspan="2">Title</th><th colspan="2">Edition</th></tr>'
            + header("Year,Price")
            + "</thead>"
        ),
        "<tr><td>{title}</td><td>{year}</td><td>{price}</td></tr>",
        "title year price",
    ),
    "two rows each": Template(
        table(header("No.,Title,Year")),
        '<tr><td rowspan="2">{rank}</td><td><a href="{url}">{title}</a></td><td>{year}</td></tr><tr><td colspan="2">{text}</td></tr>',
        "title year text",
        "/rec?no={id}",
    ),
    "optional second row": Template(
        table(header("Title,Author,Year")),
        '<tr><td>{title}</td><td>{author}</td><td>{year}</td></tr>[[<tr><td colspan="3">{note}</td></tr>]]',
        "title author year note",
    ),
    "three rows each": Template(
        table(""),
        '<tr><td class="t"><a href="{url}">{title}</a></td></tr><tr><td>{text}</td></tr><tr><td><small>{date}</small></td></tr><tr><td>&nbsp;</td></tr>',
        "title text date",
        "/rec/{id}",
    ),
    "a table for each section": Template(
        PLAIN,
        '<tr><td><a href="/people/{slug}">{author}</a></td><td><a href="{url}">{title}</a></td><td>{year}</td></tr>',
        "title author year",
        "/rec/{id}",
        group='<h2>{name}</h2><table class="listing" id="t-{name}">'
        + header("Author,Title,Year")
        + "{items}</table>",
    ),
    "table of divs": Template(
        '{count}<div class="tbl"><div class="tr head"><div>Title</div><div>Author</div><div>Year</div></div>{items}</div>{pager}',
        '<div class="tr"><div>{title}</div><div>{author}</div><div>{year}</div></div>',
        "title author year",
    ),
    "clickable rows": Template(
        table(header("Title,Year")),
        """<tr onclick="location.href='{url}'"><td>{title}</td><td>{year}</td></tr>""",
        "title year",
        "/view/{id}",
    ),
    "one column": Template(table(header("Title")), "<tr><td>{title}</td></tr>"),
    "unclosed wrappers": Template(
        "{count}<section>{items}</section>{pager}",
        '<div class="result"><h3><a href="{url}">{title}</a></h3><p>{author}</p>',
        "title author",
        "/r/{id}",
    ),
    "unclosed fonts": Template(
        table(header("Title,Author,Year")),
        "<tr><form><td><font>{title}<td><small>{author}<td><font>{year}",
        "title author year",
    ),
    "unclosed items": Template(
        "{count}<ul>{items}</ul>{pager}",
        '<li><font><a href="{url}">{title}</a><br>{author}',
        "title author",
        "/r/{id}",
    ),
    "same script": Template(
        "{count}<ul>{items}</ul>{pager}",
        '<li><a href="{url}">{title}</a> ({year}) by {author}</li>',
        "title",
        "/search?show={id}",
    ),
    "numbered lines": Template(
        "<pre>{items}</pre><hr><pre>{count}{pager}</pre>",
        '  {rank}. <b><a href="{url}">{title}</a></b>\n     {author}\n\n',
        "title author",
        "/mail/{id}/",
    ),
    "fixed-width table": Template(
        "{count}<pre>NO.   TITLE   AUTHOR   YEAR\n-----------\n{items}</pre>{pager}",
        "{id}  {title:45}  {author:20}  {year}\n",
        "id title author year",
        mark="{}",
    ),
    "preformatted": Template(
        "{count}<pre>{items}</pre>{pager}",
        '<a href="{url}">{title}</a>    {date}\n',
        "title date",
        "/files/{id}.txt",
    ),
    "days over lists": Template(
        "<h2>Decisions</h2><p>These may be revised.</p>{items}{pager}",
        '<li><a href="{url}">No. {id}</a> - {title}</li>',
        "title",
        "/files/{id}.pdf",
        mark="{}",
        group="<p><b>Released on {day}:</b></p><ul>{items}</ul>",
        per_group=0,
        count="",
    ),
    "days over tables": Template(
        PLAIN,
        '<tr><td><a href="{url}">{id}</a></td><td>{title}</td><td>{author}</td></tr>',
        "id title author",
        "/files/{id}.pdf",
        group='<div class="panel"><div class="panel-title">{day}</div><table>{items}</table></div>',
        per_group=0,
    ),
    "days over paragraphs": Template(
        PLAIN,
        '<p><a href="{url}">{title}</a><br>{text}</p>',
        "title text",
        "/files/{id}.pdf",
        group="<h3>{day}</h3>{items}",
        per_group=3,
    ),
    "days over cards": Template(
        "<div>{items}</div>{pager}",
        '<div class="card"><h3><a href="{url}">{title}</a></h3><p><b>Year:</b> {year}</p></div>',
        "title year",
        "/r/{id}",
        group="<h2>{day}</h2>{items}",
        per_group=0,
        count="",
    ),
    "judges over paragraphs": Template(
        "<div><p>Decided today:</p>{items}</div>{pager}",
        '<p><a href="{url}">{id} {title}</a> ({genre})</p>[[<p>{note}</p>]]<p>&nbsp;</p>',
        "note",
        "/files/{id}.pdf",
        mark="{}",
        group="<h1>By {name}:</h1>{items}",
        per_group=0,
        count="",
    ),
    "a day and its list in each row": Template(
        "<table>{items}</table>{pager}",
        '<li><a href="{url}">{title}</a></li>',
        "title",
        "/files/{id}.pdf",
        mark="{}",
        group="<tr><td>{day}</td><td><ul>{items}</ul></td></tr>",
        per_group=0,
        count="",
    ),
    "a day and its lines in each row": Template(
        table(header("Date,Cases")),
        '<a href="{url}">{id}</a> {title}<br>',
        "id title",
        "/files/{id}.pdf",
        mark="{}",
        group="<tr><td>{day}</td><td>{items}</td></tr>",
        per_group=0,
        count="",
    ),
    "days that fold out": Template(
        "<div>{items}</div>{pager}",
        '<p><a href="{url}">{id}</a> - {title}</p>',
        "id title",
        "/files/{id}.pdf",
        mark="{}",
        group='<div class="card"><div class="card-header">{day}</div><div class="card-body">{items}</div></div>',
        per_group=0,
        count="",
    ),
    "three files each": Template(
        "<div>{items}</div>{pager}",
        '<div><h4>{title}</h4><span>{date}</span><ul><li><a href="{url}">Opinion</a>'
        '<li><a href="/files/{id}b.pdf">Brief</a><li><a href="/files/{id}c.pdf">Order</a></ul></div>',
        "title date",
        "/files/{id}.pdf",
        count="",
    ),
    "lines before the link": Template(
        "<div>{items}</div>{pager}",
        '{title}<br>{author}<br>{date}<br><a href="{url}">Opinion</a><br><br>',
        "title author date",
        "/files/{id}.pdf",
        mark="{}",
        count="",
    ),
    "terms that come round": Template(
        "{count}<dl>{items}</dl>{pager}",
        '<dt>Number<dd>{id}<dt>Case<dd><a href="{url}">{title}</a>[[<dt>Note<dd>{note}]]<dt>Date<dd>{date}',
        "id title note date",
        "/r/{id}",
    ),
    "labelled rows that come round": Template(
        table(""),
        '<tr><td>Number:<td>{id}<tr><td>Case:<td>{title}<tr><td>Date:<td>{date}<tr><td>File:<td><a href="{url}">PDF</a>',
        "id title date",
        "/files/{id}.pdf",
        count="",
    ),
    "labelled paragraphs that come round": Template(
        "<div>{items}</div>{pager}",
        "<p><b>Case:</b> {title}</p><p><b>Party:</b> {author}</p><p><b>Date:</b> {date}</p>",
        "title author date",
        count="",
    ),
    "days as terms": Template(
        "<dl>{items}</dl>{pager}",
        '<dd><a href="{url}">{id}</a> {title}</dd>',
        "id title",
        "/files/{id}.pdf",
        mark="{}",
        group="<dt>{day}</dt>{items}",
        per_group=0,
        count="",
    ),
    "kinds over lines": Template(
        "<div>{items}</div>{pager}",
        '<a href="{url}">{title}</a>, {date}<br>',
        "title date",
        "/files/{id}.pdf",
        group="<h3>{name}</h3><p>{items}</p>",
        per_group=0,
        count="",
    ),
    "days as panels": Template(
        "<div>{items}</div>{pager}",
        '<div class="case"><div class="no">{id}</div><div class="name"><a href="{url}">{title}</a></div></div>',
        "id title",
        "/files/{id}.pdf",
        group='<section class="item"><h3>{day}</h3><div class="body">{items}</div></section>',
        per_group=0,
        count="",
    ),
    "a line before the link": Template(
        '{count}<a href="/feed">Feed</a><br><a href="/old">Archive</a><hr>{items}<hr>{pager}',
        'Filed {date}<br><a href="{url}">{title}</a><br>{author}<br><br>',
        "title author",
        "/files/{id}.pdf",
    ),
    "words before the link": Template(
        "{count}<div>{items}</div>{pager}",
        '{date} <a href="{url}">{id}</a> {title}<br>',
        "date id title",
        "/files/{id}.pdf",
        mark="{}",
    ),
    "heading and list": Template(
        "{count}<div>{items}</div>{pager}",
        '<h3><a href="{url}">{title}</a></h3><ul><li>Author: {author}<li>Year: {year}[[<li>Note: {note}]]</ul>',
        "title author year note",
        "/r/{id}",
    ),
    "heading and files": Template(
        "{count}<div>{items}</div>{pager}",
        '<h4>{title}</h4><p>{date}</p><ul><li><a href="{url}">Decision</a>[[<li><a href="/files/{id}b.pdf">Annex</a>]]</ul>',
        "title date",
        "/files/{id}.pdf",
    ),
    "two column blocks": Template(
        '{count}<div class="row">{items}</div>{pager}',
        """<div class="col-3"><a href="{url}">{id}</a><div>{price}</div></div>
        <div class="col-9"><div>{title}</div><div>{author}</div><div>{date}</div></div>""",
        "id price title author date",
        "/r/{id}",
    ),
    "rows of two columns": Template(
        "{count}<div>{items}</div>{pager}",
        """<div class="row pb-3"><div class="col-3"><div class="row"><a href="{url}">{id}</a></div><div class="row">{price}</div></div>
        <div class="col-9"><div class="row">{title}</div><div class="row"><i>By:</i> {author}</div><div class="row">{date}</div></div></div>""",
        "id price title author date",
        "/audio/{id}.mp3",
    ),
    "one bare list of terms": Template(
        "{count}<dl>{items}</dl>{pager}",
        "<dt>{title}</dt><dd>{author}</dd><dd>{year}</dd>",
        "title author year",
    ),
    "terms for each": Template(
        PLAIN,
        "<dl><dt>Title<dd>{title}<dt>Author<dd>{author}[[<dt>Note<dd>{note}]]<dt>Year<dd>{year}</dl>",
        "title author note year",
    ),
    "labels in a grid": Template(
        "{count}<div>{items}</div>{pager}",
        '<div class="row">'
        + "".join(
            f'<div class="row"><div class="col-3">{name.title()}</div><div class="col-9 bold">{{{name}}}</div></div>'
            for name in ("id", "title", "date")
        )
        + '<div class="row"><a href="{url}">Download</a></div></div>',
        "id title date",
        "/get?file={id}",
    ),
    "labels in a cell": Template(
        table(header("No.,Details")),
        "<tr><td>{id}<td><div><b>Title:</b> {title}</div><div><b>Author:</b> {author}<br>[[<b>Note:</b> {note}]]</div>",
        "id title author note",
    ),
    "summaries under banners": Template(
        table(""),
        '<tr><td><a href="{url}">{id}</a><td>{title}<td>{date}<tr><td colspan="3">{text}',
        "id title date text",
        "/files/{id}.pdf",
        group='<tr><th colspan="3">{name}</th></tr>{items}',
    ),
    "rows that go on": Template(
        table(""),
        '<tr><td>{id}<td>{title}<tr><td><td>{text} See the <a href="{url}">decision</a>.[[<tr><td><td>{note}]]',
        "id title",
        "/files/{id}.pdf",
    ),
    "accordion": Template(
        '{count}<div class="accordion">{items}</div>{pager}',
        """<div class="accordion-item"><h2><button><span class="date">{date}</span><strong class="name">{title}</strong></button></h2>
        <div style="display:none"><p>{text}</p><p><a href="{url}">Download</a></p></div></div>""",
        "date title text",
        "/files/{id}.pdf",
        group='<div class="accordion-group">{items}</div>',
    ),
    "scripted titles": Template(
        table(""),
        """<tr class="hover"><td><span class="name" onclick="show('{url}')">{title}</span><br><span class="about">{text}</span>""",
        "title text",
        "/get?file={id}",
        group='<tr><td><strong>Filed: {day}<br><a href="/zip?of={name}">All files</a></strong></tr>{items}',
    ),
    "some rows without a file": Template(
        table(header("No.,Title,Date", "td")),
        '<tr><td>{id}<td>[!<a href="{url}">!]{title}[!</a>!]<td>{date}',
        "id title date",
        "/files/{id}.pdf",
    ),
    "some items of another kind": Template(
        "{count}<dl>{items}</dl>{pager}",
        '<dt>[!<a href="{url}">!][[<a href="/projects/p{id}">]]{title}</a><dd><span class="by">{author}</span> <span class="on">{date}</span>',
        "title author date",
        "/issues/{id}",
    ),
    "some paragraphs without a file": Template(
        "<p>The latest come first.</p>{count}<div>{items}</div>{pager}",
        '<p><strong>{id}</strong> {title}<br>{date}[!<br><a href="{url}">Decision</a>!]</p>',
        "id title date",
        "/files/{id}.pdf",
        mark="{}",
    ),
    "links in several cells": Template(
        table(header("No.,Title,Owner,Reporter")),
        '<tr><td><a href="{url}">#{id}</a><td><a href="{url}">{title}</a><td><span class="who">{author}</span><td><span class="who">{genre}</span>',
        "title author genre",
        "/ticket/{id}",
    ),
    "an optional line": Template(
        "{count}<div>{items}</div>{pager}",
        '<div class="card"><h3><a href="{url}">{title}</a></h3><p>{id}</p>[[<p>{note}</p>]]<p>{genre}</p><p>{year}</p></div>',
        "title id note genre year",
        "/r/{id}",
    ),
}

NO_LISTS = {
    "no match": "<p>No results for <i>{q}</i>.</p>",
    "advice": "<h2>Nothing for {q}</h2><p>You might:</p><ul><li>Check the spelling<li>Use fewer words<li>Try a <a href='/all'>wider search</a></ul>",
    "too many": "<p>50 records found for {q}. Of margar niðurstöður.</p><p>Page 1</p>",
    "dialogs": '<div class="modal"><h4>Go</h4><input name=q><p>Not {q}</div><div class="modal"><h4>?</h4><p>n</div>',
    "help": '<div class="document"><h1>Search</h1><p>Every word must occur.<p>The word {q} is too common.</div>',
    "a sheet": "<h1>On {q}</h1><table><tr><th>Author<td>Ada {q}<tr><th>Year<td>1999<tr><th>Added<td>2020-01-02<tr><th>Shelf<td>B 12</table>",
    "terms": "<h1>On {q}</h1><dl><dt>Author<dd>Ada {q}<dt>Year<dd>1999<dt>Added<dd>2020-01-02</dl><p>Lent: yes<p>Shelf: B 12",
    "an article": "<article><h1>On {q}</h1><p>The office was founded in 1911, and has kept the register since.</p><p>It is open to <a href='/hours'>visitors</a> on weekdays, who may ask about {q} at the desk.</p><h2>Fees</h2><p>A copy costs little, and the first is free.</p></article>",
    "tabs": '<ul class="views"><li><a href="/all?q={q}">Current</a><li><a href="/old?q={q}">Expired</a></ul><p>Nothing on {q}.</p>',
    "a form": "<form><table><tr><td>Name<td><input name=a><td>or a part<tr><td>Year<td><input name=b><td>such as 1999<tr><td>Kind<td><select name=c><option>Any</select><td>of record</table></form>",
}
"""What a page may show in place of a list."""

"""The words that tell what a control is for, in the languages that we know them in."""

from hwcrawl.forms.vocabulary import Vocabulary

ANY = Vocabulary(
    """all, any, anything, anywhere, anytime, either, both, every, everything, everywhere, entire,
    no preference, no filter, no limit, no restriction, no min*, no max*, don't care, show all,
    search all, view all, doesn't matter, unlimited, alle, alles, beliebig*, egal, gesamt*, tous,
    toutes, tout, indifférent*, peu importe, todos, todas, todo, cualquier*, qualquer, tutti, tutte,
    tutto, qualsiasi, wszystk*, dowoln*, vše, všechny, alla, kaikki, tümü, hepsi, все, любой, любая,
    любое, не важно, すべて, 全て, 指定なし, 指定しない, 全部, 所有, 不限, 전체"""
)
PROMPT = Vocabulary(
    """select, choose, please, pick, bitte, wählen, auswählen, choisir, choisissez, sélection*,
    seleccion*, selecione, elija, elige, escolha, selezion*, scegli, kies, selecteer, wybierz,
    vyberte, välj, seçiniz, выберите, выбрать, 選択, 请选择, 請選擇, 선택"""
)
UNSET = Vocabulary("unset, not set, none, no value, empty, null, unassigned")
SORT = Vocabulary(
    """sort*, *sort, order by, ordering, ordered, srt, orden, ordenar, ordenado*, ordenação, ordina,
    ordinamento, tri, trier, classer, reihenfolge, volgorde, řadit, řazení, sırala*, сортир*,
    упорядоч*, 並び*, 並べ*, 表示順, ソート, 排序, 정렬"""
)
SORT_NAME = Vocabulary("order, ord, dir, direction, order dir, order direction, group dir, reverse")
DIRECTION = Vocabulary(
    """asc, desc, ascending, descending, relevance, relevancy, best match, newest, oldest, a z, z a,
    low to high, high to low, lowest first, highest first, most recent, aufsteigend, absteigend,
    relevanz, croissant, décroissant, pertinence, ascendente, descendente, relevancia, crescente,
    decrescente, oplopend, aflopend, rosnąco, malejąco, по возрастанию, по убыванию, 昇順, 降順,
    升序, 降序"""
)
PAGE_SIZE = Vocabulary(
    """*per page, page size, page length, page len, page limit, max results, max rows, max hits,
    max items, max records, num results, number of results, number of records, number of hits,
    result count, results limit, rpp, hpp, ipp, pro seite, je seite, trefferzahl, par page,
    por página, per pagina, na stronę, na stronie, na stránku, per sida, на страниц*, 表示件数,
    每页, 每頁, 페이지당"""
)
AMOUNT_NAME = Vocabulary("limit, rows, max, num, n, count, size, hits, length, pp, ps, take, top")
HIDDEN_AMOUNT_NAME = Vocabulary("limit, rows, max, num, count, size, hits")
OFFSET_NAME = Vocabulary("offset, start, start with, start at, first, skip, page, paged, page no")
SHOWN = Vocabulary(
    """show, display*, view, results, records, items, entries, rows, hits, treffer, anzeige*,
    anzahl, ergebnisse, afficher, résultats, mostrar, resultados, risultati, показ*, 表示, 件,
    显示"""
)
COLUMNS = Vocabulary(
    """col, cols, column*, show fields, display fields, fields to show, fields to display, spalten,
    colonnes, columnas, colunas, colonne, kolommen, kolumny, столбцы, колонки, 表示項目"""
)
DISPLAY = Vocabulary(
    """display, layout, view, view as, view mode, view type, output, output format, result format,
    results format, results as, show as, show under, group by, group results, grouping, highlight*,
    thumbnails, snippet*, characters, new window, expand*, ansicht, darstellung, gruppier*,
    affichage, grouper, agrupar, visualizza*, weergave, группир*, 表示形式, 显示方式"""
)
LAYOUT = Vocabulary(
    """list, grid, table, gallery, brief, short, long, full, detailed, compact, summary, normal,
    html, csv, tsv, xml, json, pdf, rss, atom, excel, xls, xlsx, text"""
)
FILE_FORMAT = Vocabulary("csv, tsv, json, rss, atom, brief, grid, compact")
STORE = Vocabulary(
    """save*, remember, store this, store search, store query, as default, query name, name this,
    name your, e mail me, mail me, send me, send to, send results, send the results, send a copy,
    e mail results, e mail the results, e mail these, by e mail, notify, alert me, create alert,
    create an alert, e mail alert*, job alert*, subscribe, newsletter, sign me up, keep me,
    speichern, merken, benachrichtig*, abonnieren, per e mail, enregistrer, sauvegarder, mémoriser,
    m'alerter, m'avertir, par e mail, par courriel, guardar, recordar, avisarme, avísame, enviarme,
    por correo, por e mail, salvar, salva, avvisami, opslaan, bewaar, bewaren, zapisz, powiadom*,
    uložit, spara, сохранить, запомнить, уведом*, подписаться, 保存, 通知する, 订阅, 저장"""
)
ACTION_NAME = Vocabulary("action*, *action, do, cmd, command, task, operation, bulk*, batch*")
OFF = Vocabulary(
    "no, never, none, off, don't, do not, false, 0, nein, nie, non, jamais, nunca, нет"
)
ROW_MARK = Vocabulary("id, ids, cid, pk, row*, select*, check*, chk, cb, mark*")
ONLY = Vocabulary("only, nur, seulement, uniquement, solo, apenas, alleen, tylko, только, のみ, 仅")
INCLUDE = Vocabulary(
    """include*, including, incl, also, show all, auch, inklusive, einschließlich, inclure, incluir,
    includi, включая, 含む, 含める, 包括"""
)
KEYWORDS = Vocabulary(
    """key word*, search*, query*, term, terms, words, full text, free text, look for, find, such*,
    stichw*, schlagw*, volltext*, freitext*, recherche*, mot clé*, mots clé*, busca*, búsqueda,
    palabra*, palavra*, pesquis*, cerca, ricerca, parol*, zoek*, trefwoord*, szuka*, hled*, sök*,
    поиск*, искать, запрос, ключев*, キーワード, 検索, 搜索, 搜尋, 关键*, 關鍵*, 검색"""
)
KEYWORDS_NAME = Vocabulary(
    """q, s, k, kw, qs, qt, keys, text, query*, search, key word*, term*, words, full text,
    search text, search term*, search word*, search query, search string, txt search, txt keyword*,
    suche, suchbegriff"""
)
SUBJECT_NAME = Vocabulary(
    """field*, *field, col, column*, idx, index, attribute, search by, *feld, champ, campo, veld,
    поле, 検索項目, 字段"""
)
COLUMN_NAME = Vocabulary(
    """title*, author*, subject*, key word*, isbn, issn, publisher, name, surname, description,
    content*, text, full text, body, summary, abstract, message*, msg, call number, series, number,
    id, e mail, address, creator, committer, tag*, url, all fields, any field, titel*, autor*,
    verfasser, schlagw*, stichw*, verlag, titre, auteur*, sujet, éditeur, nom, título, materia,
    assunto, nombre, nome, titolo, soggetto, tytuł, název, автор*, назван*, заглав*, タイトル, 書名,
    著者, 件名, 出版者, 题名, 标题, 作者, 제목, 저자"""
)
LOW = Vocabulary(
    """min, minimum, minimal*, from, after, since, start, begin, beginning, earliest, low, lower,
    lowest, gte, gt, ge, at least, more than, newer than, von, ab, seit, nach, mindest*, du, depuis,
    après, début, à partir de, desde, después, mínimo, inicio, inicial, dal, da, vanaf, van, od,
    från, от, с, после, から, 以上, 以降, 開始, 下限, 开始, 最低, 起始, 부터"""
)
HIGH = Vocabulary(
    """max, maximum, maximal*, to, up to, before, until, till, through, thru, end, ending, stop,
    latest, high, upper, highest, lte, lt, le, at most, less than, older than, bis, vor, höchst*,
    au, avant, fin, jusqu*, hasta, antes, máximo, até, fim, final, al, fino, tot, do, до, по, まで,
    以下, 以前, 終了, 上限, 结束, 最高, 截止, 까지"""
)
JOINER = Vocabulary(
    "to, and, until, through, bis, und, à, et, au, a, y, e, al, tot, en, do, до, 至"
)
PLACE = Vocabulary(
    """city, airport, station, place, location, origin, destination, address, country, currency,
    language, lang, user, sender, mail, email"""
)
YEAR = Vocabulary(
    "year*, *year, yr, yyyy, yy, *jahr, année, año, ano, anno, jaar, rok, år, год*, 年, 연도"
)
MONTH = Vocabulary("month, *month, mon, mm, monat, mois, mes, mese, maand, miesiąc, месяц, 月")
DAY = Vocabulary("day, *day, dd, tag, jour, día, giorno, dag, dzień, день, 日")
DATE = Vocabulary(
    """date, dates, datefrom, dateto, date picker, startdate, enddate, fromdate, todate, birthdate,
    pubdate, dob, dt, created, modified, updated, published, filed, posted, issued, born, *datum,
    zeitraum, period, période, fecha*, дата, даты, период, 日付, 年月日, 期間, 日期, 날짜"""
)
AGENT = Vocabulary("by, par, por")
NUMBER = Vocabulary(
    """price*, *price, cost, amount, salary, rent, budget, distance, weight, height, length, width,
    area, size, age, count, quantity, qty, rating, score, mileage, pages, population, bedrooms,
    rooms, *preis, betrag, prix, montant, precio, importe, preço, valor, prezzo, prijs, cena, цена,
    сумма, 価格, 金額, 价格, 가격"""
)
CODE = Vocabulary(
    """isbn, issn, doi, vin, sku, id, code, zip, zipcode, postcode, number, no, nr, reference, ref,
    docket, *nummer, aktenzeichen, plz, numéro, número, código, codice, номер, 番号, 编号"""
)
EMAIL = Vocabulary("e mail*, *email, mail, courriel, correo, почта, メール, 邮箱")

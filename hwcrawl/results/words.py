"""The words that result pages use, in many languages. Patterns expect lower-case text."""

from __future__ import annotations

import re


def _any(*alternatives: str) -> str:
    """Alternatives parted by spaces; an underscore stands for a space."""
    return "(?:" + "|".join(" ".join(alternatives).split()).replace("_", " ") + ")"


RESULTS = _any(
    r"results? match(?:es|ing)? hits? records? rows? items? entr(?:y|ies) documents? products?",
    r"articles? posts? topics? bugs? issues? tickets? datasets? titles? books? objects? messages?",
    r"treffer\w* \w*ergebnis\w* eintr[aä]g\w* datens[aä]tz\w* artikel\w* dokument\w*",
    r"r[eé]sulta\w+ r[eé]ponses? enregistrements? notices? registros? coincidencias? elementos?",
    r"risultat[io] wynik\w* výsled\w+ záznam\w* találat\w* träff\w* treff tulos\w* osuma\w*",
    r"sonuç\w* kayıt rezultat\w* hasil kết_quả результат\w* запис\w+ совпаден\w+ документ\w*",
    r"αποτ[εέ]λ[εέ]σμ\w+ نتائج نتيجة תוצאות 件 条 條 个 個 筆 项 건 개",
)
FOUND = _any(
    r"found returned matched total totals? gefunden insgesamt gesamt trouv[ée]+s? encontrad\w+",
    r"encontr\w+ trovat[aeio] totale gevonden totaal znalezion\w+ nalezen\w* hittades fundet",
    r"funnet löytyi bulundu ditemukan найден\w* знайдено всего βρέθηκαν 共 全 合計 找到 총",
)
OF = _any(r"of out_of von sur de di van z ze av af из з από من מתוך dari trong /")
ABOUT = _any(
    r"about approx\w*\.? around roughly estimated ~ ≈ ca\.? circa etwa ungefähr rund environ",
    r"aproximadamente cerca_de alrededor_de unos ongeveer około přibližně ungefär cirka noin",
    r"yaklaşık примерно около приблизно 約 约 大约 약",
)
AT_LEAST = _any(
    r"more_than over at_least > ≥ mehr_als über mindestens plus_de au_moins más_de al_menos",
    r"mais_de più_di oltre almeno meer_dan ponad więcej_niż více_než mer_än более больше 超过",
)
OR_MORE = _any(r"\+ or_more and_more oder_mehr ou_plus o_más 件?以上")
PAGE = _any(
    r"pages? pg\.? seiten? p[aá]ginas? pagine pág\.? stron\w* stran\w* sid[ae]n? sivu\w* oldal",
    r"sayfa halaman trang страниц\w* стр\.? сторінк\w* σελίδα ページ 页 頁 페이지",
)
FIRST = _any(
    r"first top only limited_to maximum(?:_of)? at_most up_to ersten? nur maximal premi[eè]re?s",
    r"primer[oa]s primeir[oa]s prim[ie] eerste pierwsz\w+ prvních första первы[ех]",
    r"最初の 先頭 上位 前",
)

_TOO_MANY = re.compile(
    _any(
        r"too_many_(?!requests) too_(?:broad|general) (?:results?|list)_(?:\w+_){0,3}truncated",
        r"exceed\w*_(?:\w+_){0,3}(?:limit|maximum) (?:results?|list)_(?:is|are|was|were)_limited",
        r"zu_viele_(?!anfragen) trop_de_(?!requêtes) demasiad[oa]s_re muitos_resultados",
        r"troppi_risultati te_veel_resultaten zbyt_wiele_wynik příliš_mnoho för_många",
        r"слишком_много_(?!запросов) 多すぎ 上限を超 结果[过太]多",
    )
)
_NO = _any(
    r"no zero kein\w* aucune? pas_de ning[uú]n\w? sin nenhum\w? sem nessun\w? geen brak žádn\w+",
    r"ing(?:a|en) ei nincs нет немає",
)
_NO_MATCH = re.compile(
    _any(
        rf"\b{_NO}_(?:[\w'-]+_){{0,2}}(?:{RESULTS}|data|daten)\b",
        rf"\b{_NO}_(?:[\w'-]+_){{1,4}}{FOUND}",
        rf"(?<![\d.,])(?<!\d_)0_?(?:\w+_)?(?:{RESULTS}|{FOUND}) \b{FOUND}:?_0(?![\d.,])",
        r"nothing_(?:\w+_){0,2}(?:found|match|here|to_(?:show|display)) \bnot_found \bnone_found",
        r"(?:not|n['’]t)_(?:\w+_)?(?:match|find|return|yield|produce)\w*_(?:any|what) zarro",
        r"(?:unable_to|could_not|couldn['’]t)_find nichts_gefunden nicht_gefunden",
        r"rien_(?:\w+_|n['’]a_été_)?trouvé no_se_(?:han?_)?encontr nada_encontrado",
        r"não_(?:foi|foram)_encontrad non_(?:\w+_){0,3}trovat niets_gevonden nie_znaleziono",
        r"nenalezen nebyl\w*_nalezen bulunamadı tidak_ditemukan không_tìm_thấy не_найден",
        r"не_знайдено не_дал_результат δεν_βρέθηκ لا_توجد_نتائج לא_נמצאו 見つかりません",
        r"該当.{0,20}(?:ありません|なし) 没有找到 未找到 找不到 [无無]结果 查無 결과가_없",
    )
)
REFUSAL = re.compile(
    _any(
        r"\b(?:please|must)_(?:\w+_)?(?:enter|select|specify|provide|choose|fill|type|supply|give)",
        r"\b(?:is|are)_(?:required|mandatory) \binvalid \bnot_(?:a_)?(?:valid|allowed|permitted)",
        r"\bat_least_(?:\d+|one|two|three|four)_(?!match|result) \btoo_(?:short|long|common|wide)",
        r"\bmust_(?:be|have|contain|not) \b(?:cannot|can't|may_not)_(?:be|exceed) \bsyntax_error",
        r"\bno_(?:valid_)?(?:search_|query_)?(?:terms?|criteria|words|keywords?|query)\b ^error\b",
        r"\benter_(?:a|an|some|at)\b \bbitte_(?:\w+_){0,6}(?:ein|an|aus)(?:geben|wählen|füllen)?\b",
        r"ungültig erforderlich pflichtfeld zu_kurz mindestens_(?:\d+_zeichen|ein) veuillez",
        r"obligatoire invalide non_valid[eoa] trop_court au_moins_(?:\d+_car|un) saisissez",
        r"introduzca ingrese obligatori[oa] inv[aá]lid[oa]",
        r"no_(?:es_)?válid al_menos_(?:\d+_car|un)",
        r"obrigatóri[oa] informe_ pelo_menos obbligatori[oa] inserisci inserire verplicht ongeldig",
        r"wymagane nieprawidłow wprowadź povinn neplatn zadejte obligatorisk ogiltig pakollinen",
        r"zorunlu geçersiz обязательн введите укажите неверн некорректн слишком_коротк",
        r"入力してください 指定してください 必須 正しくありません",
        r"请输入 請輸入 必填 无效 입력해 필수",
    )
)
FAULTS_QUERY = re.compile(
    _any(
        r"\bat_least_\w+_(?:characters|letters)_(?:\w+_){0,4}(?:search|query)",
        r"\b(?:search|query)_(?:\w+_){0,3}(?:too_short|at_least_\w+_(?:characters|letters))",
        r"\b(?:invalid|empty)_(?:search|query)",
    ),
    re.IGNORECASE,
)
"""A refusal that is plainly of the words typed, and not of the visitor."""
_ADVICE = re.compile(r"\bif (?:you|your|no|there|too|the)\b|\bwhen no\b")


def says_no_match(line: str) -> bool:
    return _says(_NO_MATCH, line)


def says_too_many(line: str) -> bool:
    return _says(_TOO_MANY, line)


def _says(pattern: re.Pattern[str], line: str) -> bool:
    """Whether a line states it, and does not only say what to do if it happens."""
    text = line[:300].lower()
    found = pattern.search(text)
    return found is not None and not _ADVICE.search(text, 0, found.end())


NEXT = _any(
    r"next forward older more_results (?:load|show|view|see)_more weiter nächste[nrs]? vor",
    r"vorwärts ältere mehr_laden suivante?s? plus_anciens siguientes? próxim[oa]s? seguinte",
    r"successiv[aeio] avanti prossim[ao] volgende oudere następn[aey] dalej další ďalšia nästa",
    r"næste neste seuraava következő sonraki ileri următo\w+ înainte berikutnya selanjutnya tiếp",
    r"следующ\w+ след\.? далее дальше впер[её]д наступн\w+ далі επόμεν\w+ التالي הבא بعدی ถัดไป",
    r"次へ? 次の\w* 次ページ 下一?[页頁] 后页 다음",
)
NOT_NEXT = re.compile(
    _any(
        r"\bprev \bnewer \blast\b \bfirst\b \bback\b zurück vorherig letzte précédent derni[eè]r",
        r"anterior [uú]ltim preceden vorige laatste poprzedni ostatni предыдущ последн 前へ 最後",
        r"上一 [末尾]页 month week year \bday\b slide image photo \bstep\b monat \bmois\b \bsort",
        r"\b(?:thread|topic|post|article|product|chapter|unread)\b",
    )
)
PAGER_TEXT = re.compile(
    rf"\W*(?:\d{{1,4}}|(?:{NEXT}|prev\w*|first|last|{PAGE})(?: \w+){{0,3}})\W*", re.IGNORECASE
)
ALL = re.compile(
    _any(r"(?:(?:show|view)_)?all alle tou[st] tod[oa]s tutt[io] wszystkie все 全て 全部")
)

PAGE_PARAM = re.compile(
    r"(?:^|[^a-z])(?:p|pg|pn|pno|o|ofs|from|first|skip|pos|seite|strona|whence)$|"
    r"^debut_|pag(?:e(?!_id)|ina)|offset|"
    r"start(?!.?(?:date|year|time))|cursor|after|next|topdoc",
    re.IGNORECASE,
)
SIZE_PARAM = re.compile(
    r"per.?page|size|limit|^(?:max|n|num|rows|count|show|results|pp|rpp|ps|hits|len(?:gth)?)$|"
    r"max.?(?:res|rec|hit|row)|num.?(?:res|rec|hit|row)",
    re.IGNORECASE,
)


def is_page_param(name: str) -> bool:
    return bool(PAGE_PARAM.search(name)) and not SIZE_PARAM.search(name)


RECORD_PARAM = re.compile(r"(?:^|_)(?:id|key|record|item|doc|detail|view)$|[a-z]I[dD]$")
RETRY = re.compile(
    _any(
        r"another other different again fewer spell ander erneut autre nouveau otr[oa] outr[oa]",
        r"altr[aeio] inn[ey] друг 別の 他の 其他",
    )
)
"""Words of the advice that comes with "no results"."""

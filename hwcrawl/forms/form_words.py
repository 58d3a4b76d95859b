"""The words that tell what a form or its button does, in the languages that we know them in."""

from enum import StrEnum, auto

from hwcrawl.forms.vocabulary import Vocabulary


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


SEARCH = Vocabulary(
    """*search*, srch, find, finder, query, look up, look for, filter*, refine, browse, *suche,
    suchen, suchbegriff*, finden, abfrage*, recherch*, chercher, trouver, filtr*, busca*, busque*,
    búsqueda, consultar, pesquis*, procura*, cerca, ricerca, trova, zoek*, szukaj, wyszuk*, znajdź,
    hled*, vyhled*, hľada*, sök*, søk*, søg*, hae, haku, etsi, keres*, caută, căutare, traži,
    pretra*, ara, arama, sorgula, cari, tìm, поиск*, найти, искать, фильтр*, подобрать, пошук*,
    шукати, знайти, търс*, αναζήτηση, بحث, ابحث, جستجو, חיפוש, חפש, खोज*, ค้นหา, 検索, 絞り込, 絞込,
    探す, 搜, 查询, 查詢, 查找, 检索, 檢索, 筛选, 검색, 찾기, 조회"""
)
RESULTS = Vocabulary("*results, *ergebnis*, treffer*, résultats, resultados, risultati, wyniki")
APPLY = Vocabulary(
    """apply, update, refresh, show, display, view, list, run, anwenden, aktualisieren, anzeigen,
    appliquer, actualiser, afficher, aplicar, actualizar, mostrar, ver, applica, aggiorna, mostra,
    toepassen, toon, zastosuj, pokaż, zobrazit, visa, применить, показать, 適用, 表示, 应用, 적용"""
)
GO = Vocabulary("go, ok, submit, submit query, start, los, valider, aceptar, vai, ок, 确定, 確定")
ASIDE = Vocabulary(
    """reset*, clear*, cancel, back, close, help, export*, download, print, csv, excel, pdf, lucky,
    next, previous, prev, first, last, more options, more fields, new search, toggle, zurück*,
    leeren, abbrechen, neue suche, effacer, réinitialiser, annuler, limpiar, limpar, cancelar,
    annulla, wissen, wyczyść, сброс*, очистить, отмена, クリア, リセット, 重置, 清除, 초기화"""
)
ROW = Vocabulary(
    "filter*, clause, criteri*, condition, row, field, term, line, rule, feld, zeile, champ, filtr*"
)
ADD_ROW = Vocabulary("add, more, another, hinzufügen, ajouter, añadir, agregar, aggiungi, добавить")
REMOVE_ROW = Vocabulary("rm, remove, entfernen, retirer, quitar, rimuovi")
AND = Vocabulary("and, und, et, y, e, en, и, して")

COMMANDS = {
    Kind.DELETE: Vocabulary(
        """delete, remove, destroy, erase, purge, trash, drop, truncate, wipe, löschen, entfernen,
        supprimer, eliminar, borrar, excluir, apagar, elimina, verwijder*, usuń, smazat, radera,
        sil, удалить, видалити, 削除, 删除, 刪除, 삭제"""
    ),
    Kind.SIGN_UP: Vocabulary(
        """sign up, register, create account, join, enrol*, registrieren, s'inscrire, inscription,
        registrar*, regístrate, cadastr*, registrati, registreren, zarejestruj, *регистр*, 登録,
        注册, 註冊, 가입"""
    ),
    Kind.LOGIN: Vocabulary(
        """log in, log on, sign in, log out, log off, sign out, password, anmelden, abmelden,
        einloggen, passwort, connexion, se connecter, déconnexion, mot de passe, iniciar sesión,
        entrar, acceder, contraseña, senha, accedi, inloggen, zaloguj, přihlásit, logga in, giriş,
        войти, вход, выйти, пароль, ログイン, ログアウト, 登录, 登入, 로그인"""
    ),
    Kind.SUBSCRIBE: Vocabulary(
        """subscribe, unsubscribe, newsletter, mailing list, notify, alert me, follow, watch,
        abonnieren, s'abonner, abonnez, suscrib*, assinar, inscrever, iscriviti, aanmelden,
        inschrijven, zapisz się, подписаться, подписка, 購読, 订阅, 訂閱, 구독"""
    ),
    Kind.ORDER: Vocabulary(
        """buy, purchase, order, check out, pay, donate, book now, reserve, place hold, renew, cart,
        basket, to bag, bid, kaufen, bestellen, warenkorb, buchen, acheter, commander, panier,
        réserver, payer, comprar, carrito, carrinho, pagar, reservar, acquista, carrello,
        winkelwagen, kup, koszyk*, купить, заказать, корзин*, оплатить, 購入, カート, 注文する,
        购买, 购物车, 구매"""
    ),
    Kind.UPLOAD: Vocabulary(
        """upload, import, attach, hochladen, téléverser, subir, carica, загрузить, アップロード,
        上传"""
    ),
    Kind.VOTE: Vocabulary("vote, rate, abstimmen, voter, votar, vota, głosuj, *голосовать, 投票"),
    Kind.CONTACT: Vocabulary(
        """contact us, send message, send e mail, send mail, post, comment, reply, feedback, invite,
        share, enquire, inquire, apply now, kommentieren, nachricht, commenter, comentar, mensaje,
        комментировать, ответить, 投稿, 发表, 留言"""
    ),
    Kind.EDIT: Vocabulary(
        """save, store, edit, modify, change, changes, create, add, insert, publish, rename, move,
        merge, approve, reject, assign, confirm, accept, agree, enable, disable, activate,
        deactivate, block, ban, mark, archive, restore, restart, install, commit, replace, execute,
        sql, speichern, ändern, bearbeiten, erstellen, hinzufügen, enregistrer, sauvegarder,
        modifier, créer, ajouter, guardar, editar, crear, añadir, agregar, salvar, gravar,
        adicionar, salva, modifica, aggiungi, opslaan, wijzig*, toevoegen, zapisz, dodaj, uložit,
        spara, kaydet, сохранить, изменить, добавить, создать, зберегти, 保存, 追加, 作成, 添加,
        修改, 저장"""
    ),
}
"""What a button says when it changes something."""

SEND = Vocabulary(
    """send, senden, absenden, abschicken, envoyer, enviar, invia, verzend*, verstuur, wyślij,
    odeslat, skicka, gönder, отправить, 送信, 发送, 보내기"""
)
ENQUIRY = Vocabulary("submit query, submit your query, send query, send your query, find out")
UPDATE = Vocabulary("update, aktualisieren, mettre à jour, actualizar, atualizar, aggiorna, 更新")
PERSONAL = Vocabulary(
    """your name, first name, last name, full name, phone, telephone, tel, company, message,
    comment*, subject, vorname, nachname, telefon*, nachricht, prénom, téléphone, apellido*,
    mensaje, mensagem, messaggio, имя, телефон, сообщение, お名前, 電話, 姓名, 电话"""
)
TRANSACTION = Vocabulary(
    """coupon*, promo*, voucher, qty, quantity, subscri*, user name, login, token, invit*, message,
    comment*, phone, telephone, rating, gutschein*"""
)
MAILING = Vocabulary("*newsletter*, subscribe, mailing list, sign up")
SETTINGS = Vocabulary(
    """prefs, preferences, settings, my account, my profile, cart, basket, einstellungen,
    paramètres, préférences, preferencias, ajustes, configurações, impostazioni, instellingen,
    настройки, 設定, 设置"""
)
PAYMENT = Vocabulary(
    "cc number, cc num, cc csc, cc exp, credit card number, cvv, cvc, card security code"
)
SECRET = Vocabulary("password, passwd, passwort, mot de passe, contraseña, one time code")
MENU = Vocabulary(
    """lang, language, languages, locale, sprache, langue, idioma, lingua, taal, язык, 言語, 语言,
    jump*, quick links, go to, navigat*, theme, skin, style, currency, time zone"""
)

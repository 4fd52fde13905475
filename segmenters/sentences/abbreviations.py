"""German abbreviations that a full stop follows, and words that nearly always begin a sentence."""

from collections.abc import Iterable

from segmenters.errors import SatzwerkError
from segmenters.text.tokens import tokenise
from segmenters.text.words import WORD
from segmenters.translation import gettext as _

_CITING = """
    aaO Abs Absch Abschn Abt ABl AllMBl Alt Anh Anl Anm Art Artt Aufl Ausg Az Bd Bde Bearb Begr Beih Bek Bem
    Beschl BGBl Bl BStBl Buchst Doppelbuchst Drs Drucks Einf Einl Entsch Erg Erl Fn Fußn Gl GMBl GVBl Gz
    Halbs Hdb Hrsg Hs Jg Kap Komm Lfg Lit Ls Nachw Nr Nrn RdErl RdNr Rdn Rdnr Rdnrn RGBl Rn Rs Rspr Rz Rzn
    Slg Sp Tab Tz UAbs Unterabs Urt Var Verf Vf Vfg Vorb Vorbem Ziff ders ebd ff fg lit st vgl FlNr idF idR
    iHv iSd iSv iVm mwN
"""
_GENERAL = """
    Abb Anw Ast Bekl Bf Bj Chr Co Corp Dipl Dr Fa Fam Fr Gebr Hd Hr Inc Ing Inh Jh Jhd Kl Ltd Min Mio Mrd Mr
    Mrs MwSt No Pkt Pos Prof Reg St Std Str Tel Tsd USt Vol Zi Jan Feb Febr Apr Aug Sep Sept Okt Nov Dez Mo
    Di Mi Do Sa abgedr abl allg amtl angebl bayer bes betr bspw bzgl bzw ca dgl dh dt ehem eidesstattl
    einschl engl entspr et etc ev evtl exkl franz frz geb gegr gem gest gesetzl gez ggf ggfs ggü gr grds
    griech hins incl inkl insb insbes insg ital jew jur kath krit lat lfd lt max med mind mtl nat phil pp rd
    rer resp rk sog stellv stv ua urspr usf usw uvm veröff vergl vorl vs zB zit zul zust zw zzgl zzt
"""
_ALL = (_CITING + _GENERAL).split()
# With a capital too, as "Vgl." begins a sentence or a footnote.
ABBREVIATIONS = frozenset(_ALL) | {word.capitalize() for word in _ALL if word.islower()}

_STARTERS = """
    Der Die Das Dem Den Des Ein Eine Einem Einen Einer Eines Er Es Sie Wir Ich Man Ihr Ihre Sein Seine
    Unsere Dies Diese Dieser Dieses Diesem Diesen Deren Dessen Alle Jeder Jede Kein Keine Solche Weitere Wer
    Was Wie Ab Am An Auf Aus Bei Beim Bis Durch Für Gegen Gemäß Im In Laut Mit Nach Neben Ohne Seit Trotz Um
    Unter Vom Von Vor Wegen Während Zu Zum Zur Über Aufgrund Ausweislich Entgegen Hinsichtlich Mangels Aber
    Als Auch Da Dass Denn Doch Falls Nachdem Ob Obwohl Sofern Soweit Und Weder Weil Wenn Allerdings Anders
    Außerdem Bereits Dabei Dadurch Dafür Dagegen Daher Damit Danach Daneben Dann Daran Darauf Daraufhin
    Daraus Darin Darüber Davon Dazu Demnach Deshalb Dort Erst Ferner Hier Hierbei Hierfür Hiergegen Hierzu
    Insbesondere Insofern Insoweit Jedenfalls Jedoch Nicht Nur Schließlich Selbst So Somit Vielmehr Zudem
    Zwar Ist Sind Hat Haben Wird Werden Kann Sollte
"""
STARTERS = frozenset(_STARTERS.split())


def typed(entries: Iterable[str]) -> list[list[str]]:
    """The tokens of each abbreviation that a user typed, with or without its last full stop."""
    found = []
    for entry in entries:
        for abbreviation in filter(None, map(str.strip, entry.replace("\n", ",").split(","))):
            tokens = tokenise(abbreviation.rstrip("."))
            if not tokens or len(tokens) > 12 or not WORD.match(tokens[-1]):
                raise SatzwerkError(
                    _('"{abbreviation}" is not an abbreviation. Write one a line, such as "a.a.O."').format(
                        abbreviation=abbreviation[:60]
                    )
                )
            found.append([*tokens, "."])
    return found

"""Says what a search that found no cause has ruled out."""

from collections.abc import Iterator

from hookscope.i18n import N_
from hookscope.model.cause import CauseCode
from hookscope.model.sentence import Sentence
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.causes.schemes import shown_recipe
from hookscope.vendors.signing.causes.trials import Budgets
from hookscope.vendors.signing.causes.urls import shown_url
from hookscope.vendors.signing.scheme import Scheme

_BODY_CHANGES = {
    CauseCode.COMPRESSION: N_("compression"),
    CauseCode.TRAILING_NEWLINE: N_("a final newline"),
    CauseCode.LINE_ENDINGS: N_("changed line endings"),
    CauseCode.CHARSET: N_("another charset or a byte order mark"),
    CauseCode.BASE64_BODY: N_("encoding in base64"),
    CauseCode.JSON_STRING: N_("wrapping in a JSON string"),
    CauseCode.FORM_ENCODING: N_("another encoding of the form"),
}


def ruled_out(budgets: Budgets, profile: Profile, scheme: Scheme, url: str) -> Iterator[Sentence]:
    """Yields a sentence for each kind of trial that ran to its end. It names only what was hashed."""
    tried = budgets.secret.keys
    if tried and not budgets.secret.exceeded:
        one = N_("The one secret that is held does not fit, however the digest is written.")
        many = N_("None of the {count} secrets held fits, retired or not, however the digest is written.")
        if scheme.algorithm == "token" or scheme.grammar == "rfc9421":
            one = N_("The one secret that is held does not fit.")
            many = N_("None of the {count} secrets held fits, retired or not.")
        yield Sentence(one if len(tried) == 1 else many, count=str(len(tried)))
    if budgets.url.urls and not budgets.url.exceeded:
        message = N_(
            "None of {count} URLs like {url} fits: another scheme, host, port, final slash or query."
        )
        yield Sentence(message, count=str(len(budgets.url.urls)), url=shown_url(url))
    if not budgets.body.exceeded:
        codes = budgets.body.body_changes
        if changes := [Sentence(name) for code, name in _BODY_CHANGES.items() if code in codes]:
            yield Sentence(N_("Undoing these does not make the body fit: {changes}."), changes=changes)
        if budgets.body.indented:  # Only JSON that is neither huge nor very deep is tried in full.
            yield Sentence(
                N_("No common spelling of the JSON fits: spacing, indent, sorted keys, escapes, numbers.")
            )
    forms = list(dict.fromkeys(guess.form for guess in budgets.key_form.keys.values() if guess.form))
    if forms and not budgets.key_form.exceeded:
        yield Sentence(N_("No secret fits in any of these forms: {forms}."), forms=forms)
    recipes = sorted(budgets.scheme.recipes - {each.layout for each in profile.schemes} - {""})
    if recipes and not budgets.scheme.exceeded:
        listed = "  ".join(map(shown_recipe, recipes))
        yield Sentence(N_("No digest of these other recipes fits: {recipes}"), recipes=listed)

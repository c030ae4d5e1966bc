"""Models of dialogue acts.

Format 1 had no lexicon: it copied every value. Formats 1 and 2 kept a checksum of the training
split, and no hashes of rows. Formats 1 to 3 had no phrasebook, so such a model refuses where a new
one would compose a sentence. The file config.toml is the same in all formats.
"""

from contextlib import suppress

from jointnlg.core.storage import Json


def upgrade_model(body: Json, version: int) -> Json:
    """Return the contents of a model.json in today's format. What is damaged stays so."""
    if version >= 4:
        return body
    body = body | {"phrasebook": {}, "alternations": body.get("alternations") or []}
    if version < 3:
        body["rows"] = None
    with suppress(AttributeError, KeyError, TypeError):
        body["style"].pop("one_stop", None)
        inventory = body["inventory"]
        lexicon = inventory.get("lexicon") or _copying(inventory)
        lexicon.pop("leads", None)
        for style in lexicon["lists"].values():
            del style["lengths"]
        body["inventory"] = {"polarity": {}} | inventory | {"lexicon": lexicon, "runs": None}
    return body


def _copying(inventory: Json) -> Json:
    """Return a lexicon that copies every value, and refuses those of slots that were never quoted.

    Such a slot may still have the one value that it always had.
    """
    closed = {}
    for key in inventory["slots"]:
        token = f"SLOT_{key.upper()}"
        if key in inventory["features"] and token not in inventory["words"]:
            closed[key] = [inventory["constants"][token]] if token in inventory["constants"] else []
    reader = {"labels": [], "features": [""], "weights": [[]], "names": {}, "places": {}}
    empty: Json = {"lists": {}, "worded": [], "by_act": {}, "hinted": [], "cues": {}}
    return empty | {"closed": closed, "reader": reader}

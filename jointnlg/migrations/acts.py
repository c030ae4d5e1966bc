"""Models of dialogue acts.

Format 1 copied every value, and fitted no word to a value. Formats 1 and 2 kept a checksum of the
training split, and no hashes of rows. The file config.toml is the same in all formats.
"""

from jointnlg.core.storage import Json


def upgrade_model(body: Json, version: int) -> Json:
    """Return the contents of a model.json in today's format. What is damaged stays so."""
    if version >= 3:
        return body
    body = body | {"rows": None}
    if body.get("alternations") is None:  # also in format 2, where a model of format 1 was saved
        body["alternations"] = []
    if isinstance(style := body.get("style"), dict):
        body["style"] = {key: value for key, value in style.items() if key != "one_stop"}
    return body

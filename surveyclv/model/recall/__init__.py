"""How answers differ from the facts. Importing a part registers it."""

from surveyclv.model.recall import guesswork as guesswork
from surveyclv.model.recall import habit as habit
from surveyclv.model.recall import likeness as likeness
from surveyclv.model.recall import miscount as miscount
from surveyclv.model.recall import opening as opening
from surveyclv.model.recall import telescoping as telescoping

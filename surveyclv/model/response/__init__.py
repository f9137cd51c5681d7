"""Who gets into a sample. Importing a part registers it."""

from surveyclv.model.response import first_timers as first_timers
from surveyclv.model.response import silence as silence
from surveyclv.model.response import till as till
from surveyclv.model.response import volunteers as volunteers

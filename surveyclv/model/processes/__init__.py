"""How customers buy and leave. Importing a process registers it, and the models that it names."""

from surveyclv.model.processes import bg_bb as bg_bb
from surveyclv.model.processes import bg_nbd as bg_nbd
from surveyclv.model.processes import mbg_nbd as mbg_nbd
from surveyclv.model.processes import pareto_nbd as pareto_nbd
from surveyclv.model.processes import regular as regular
from surveyclv.model.processes import subscription as subscription

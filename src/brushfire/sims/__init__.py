"""Simulations: models with `step(n)` and `tick`, whose state is arrays.

>>> import numpy as np
>>> import brushfire as bf
>>> fire = bf.sims.Wildfire(bf.Grid(walls=np.zeros((9, 9))), (4, 4))
>>> fire.step(2)
>>> fire.burning_count, fire.burnt_count
(8, 5)
"""

from typing import TYPE_CHECKING

from brushfire.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from brushfire.sims.balls import Balls as Balls
    from brushfire.sims.balls import colliding_pairs as colliding_pairs
    from brushfire.sims.life import Life as Life
    from brushfire.sims.pursuit import Pursuit as Pursuit
    from brushfire.sims.runs import repeat as repeat
    from brushfire.sims.shows import record as record
    from brushfire.sims.wildfire import Wildfire as Wildfire
    from brushfire.sims.wildfire import burn_probability as burn_probability
else:
    __all__, __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "balls": "Balls colliding_pairs",
            "life": "Life",
            "pursuit": "Pursuit",
            "runs": "repeat",
            "shows": "record",
            "wildfire": "Wildfire burn_probability",
        },
    )

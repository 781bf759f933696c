"""The library speaks of model files and selectors. This puts its messages in the terms of Python's calls."""

import re

_REWORDINGS = (
    (r"^(model text|selector): ", ""),
    (r'^((?:projections|junctions)\[\d+\])\.rule\.file: table "[^"]*"', r"\1.edges"),
    (r"^((?:projections|junctions)\[\d+\])\.rule\.file: (?=the table )", r"\1.edges: "),
    (r'^(populations\..*\.(?:spikes|positions)|drives\[\d+\]\.spikes)(?:\.file)?: table "[^"]*"', r"\1"),
    (r'^(monitors\.[\w-]+\.weights|stimuli\[\d+\]\.transfer)\.file: table "[^"]*"', r"\1"),
    (r"axil_sim_set_generator in C or (Simulation.set_generator) in Python", r"\1"),
    (r"since the edge file has this column$", "since the edges have this column"),
    (r'(unknown column ".*"); did you mean "\w+"\? The columns are', r"\1; the columns are"),
    (
        r"^cells\..*\.paint\[\d+\]\.(cm|insert\.\w+\.\w+|ions\.\w+): is (a list|\[.*); expected a [\w, ]*number$",
        r'\g<0>. For values that vary, give {"each": values} with one for each segment, or a formula such as '
        r'"0.002*exp(-distance/150)"',
    ),
    (
        r'variable: there is no "\w+" in .*cell type ".*"; the nearest (there )?is "\w+"$',
        '\\g<0>. A mechanism\'s variables carry its name, as in "hh.m"',
    ),
)


def reworded(message: str) -> str:
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)
    return message

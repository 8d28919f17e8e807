"""The instruction table. Importing a module of meanings adds its rows."""

from stepdown.machines.sic.instructions import floating, integer, privileged
from stepdown.machines.sic.instructions.forms import SIC, XE

__all__ = ["SIC", "XE", "floating", "integer", "privileged"]

"""How each python-can interface is made to only listen, and how its real mode is read back.

Each interface spells "listen only" in its own way and ignores, without a word, every other spelling.
Some drivers also accept the request and do nothing. An interface whose mode cannot be told is not here.
"""

import ctypes
from typing import Any

import can

PASSIVE: dict[str, dict[str, Any]] = {
    "cantact": {"monitor": True},  # its driver refuses this unless the device lists the mode
    # Only the handle that writes is made silent, and only if it has the right to set up the channel.
    "kvaser": {"driver_mode": False, "single_handle": True, "no_init_access": False},
    "nixnet": {"listen_only": True},
    "pcan": {"state": can.BusState.PASSIVE},
    "slcan": {},  # by its firmware's own commands
    "socketcan": {},  # the kernel's link setting is what counts
    "systec": {"state": can.BusState.PASSIVE},
    "udp_multicast": {},  # no wire, so nothing to acknowledge
    "vector": {"listen_only": True},
    "virtual": {},
}
# canCHANNEL_CAP_SILENT_MODE and canCHANNEL_CAP_VIRTUAL in canlib.h.
KVASER_SILENT_OR_VIRTUAL = 0x200000 | 0x10000


def can_be_passive(interface: str, channel: str) -> bool:
    """Asked before opening, since an adapter that ignores the request acknowledges from then on."""
    if interface == "kvaser":
        from can.interfaces.kvaser import canlib, constants

        abilities = ctypes.c_uint32()
        canlib.canGetChannelData(
            int(channel), constants.canCHANNELDATA_CHANNEL_CAP, ctypes.byref(abilities), 4
        )
        return bool(abilities.value & KVASER_SILENT_OR_VIRTUAL)
    return True


def stayed_passive(interface: str, bus: Any) -> bool:
    # Each driver is imported late: some print a warning, which users of other adapters should not see.
    if interface == "kvaser":
        from can.interfaces.kvaser import canlib, constants

        mode = ctypes.c_uint()
        status = vars(canlib)["__canlib"].canGetBusOutputControl(bus._write_handle, ctypes.byref(mode))
        return bool(status == constants.canOK and mode.value == constants.canDRIVER_SILENT)
    if interface == "nixnet":
        return bool(bus._interface.can_lstn_only)
    if interface == "pcan":  # python-can drops the driver's answer to the request
        from can.interfaces.pcan import basic

        answer = bus.m_objPCANBasic.GetValue(bus.m_PcanHandle, basic.PCAN_LISTEN_ONLY)
        return bool(answer == (basic.PCAN_ERROR_OK, basic.PCAN_PARAMETER_ON))
    if interface == "systec":
        from can.interfaces.systec.constants import Mode

        _, *channels = bus._ucan.get_hardware_info()
        return bool(channels[bus.channel].m_bMode & Mode.MODE_LISTEN_ONLY)
    if interface == "vector":  # it only warns when another program holds the channel
        return bool(bus.permission_mask & bus.mask == bus.mask)
    return True

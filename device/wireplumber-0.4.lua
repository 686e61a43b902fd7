-- A user that only lingers has no seat, and without one WirePlumber would never start Bluetooth.
bluez_monitor.properties["with-logind"] = false

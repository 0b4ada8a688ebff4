"""A desktop's panel, on D-Bus: it hosts the tray icon, receives notifications and has a theme."""

import threading

from harness import eventually
from jeepney import DBusAddress, HeaderFields, MessageType, new_method_call, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

SERVICES = [
    "org.kde.StatusNotifierWatcher",
    "org.freedesktop.Notifications",
    "org.freedesktop.portal.Desktop",
]


class Panel:
    def __init__(self, bus_address):
        self.notifications = []
        self.items = []
        self.prefers_dark = False
        self._client = open_dbus_connection(bus_address)
        server = open_dbus_connection(bus_address)
        for name in SERVICES:
            server.send_and_get_reply(message_bus.RequestName(name))
        threading.Thread(target=self._serve, args=[server], daemon=True).start()

    def _serve(self, server):
        try:
            while True:
                message = server.receive()
                if message.header.message_type == MessageType.method_call:
                    server.send(new_method_return(message, *self._answer(message)))
        except ConnectionError:
            server.close()

    def _answer(self, call):
        match call.header.fields[HeaderFields.member]:
            case "RegisterStatusNotifierItem":
                self.items.append(call.header.fields[HeaderFields.sender])
            case "Get":  # IsStatusNotifierHostRegistered
                return "v", (("b", True),)
            case "GetAll":
                return "a{sv}", ({"IsStatusNotifierHostRegistered": ("b", True)},)
            case "Read":
                return "v", (("v", ("u", int(self.prefers_dark))),)
            case "Notify":
                self.notifications.append("\n".join(call.body[3:5]))
                return "u", (len(self.notifications),)
        return ()

    def _call(self, path, interface, method, signature, *body):
        address = DBusAddress(path, eventually(lambda: self.items)[-1], interface)
        call = new_method_call(address, method, signature, body)
        return unwrap_msg(self._client.send_and_get_reply(call, timeout=30))

    def icon(self):
        interface, item = "org.freedesktop.DBus.Properties", "org.kde.StatusNotifierItem"
        return self._call("/StatusNotifierItem", interface, "Get", "ss", item, "IconPixmap")

    def menu(self):
        """The id of each enabled or disabled entry, submenus included, by its label."""

        def entries(id, properties, children):
            if "label" in properties:
                # A lone underscore would mark a shortcut key.
                yield properties["label"][1].replace("__", "_"), id
            for _, child in children:
                yield from entries(*child)

        _, root = self._call("/MenuBar", "com.canonical.dbusmenu", "GetLayout", "iias", 0, -1, [])
        return dict(entries(*root))

    def status(self):
        return next(iter(self.menu()))

    def click(self, label):
        event = (eventually(lambda: self.menu().get(label)), "clicked", ("s", ""), 0)
        self._call("/MenuBar", "com.canonical.dbusmenu", "Event", "isvu", *event)

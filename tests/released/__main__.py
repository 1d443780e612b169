"""`make released`. It only ever adds, and refuses while anything in the record is broken."""

import sys

from tests.released import interface, python, record


def main():
    released = record.read()
    names = interface.offered(interface.sample_replies())
    faults = record.withdrawn(released.names, names) + record.broken(released.promises)
    faults += [f"{name} is not in tests/released/tour.py" for name in interface.without_json(names)]
    if faults:
        sys.exit("\n".join(faults))
    today = record.Record(names=names, promises=python.offered())
    record.FILE.write_text(record.spell(record.extended(released, today)), encoding="utf-8")


if __name__ == "__main__":
    main()

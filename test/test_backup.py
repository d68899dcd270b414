"""A base backup taken under load recovers to a chosen moment."""

import shutil

from scratch.server import wait_until
from scratch.session import Session
from support.inspection import assert_sound
from support.transfers import Transfers


def test_point_in_time_recovery(installation, own_server):
    archive = installation.new_folder()
    settings = {"archive_mode": "on", "archive_command": f"cp %p {archive}/%f"}
    server = own_server(settings, initdb_options=("--data-checksums", "--wal-segsize=1"))
    transfers = Transfers(server)
    backup = server.folder / "backup"
    with transfers.running(seed=1, commits=100):
        server.run("pg_basebackup", "--no-sync", "--checkpoint=fast", "-Xnone", f"-D{backup}")
    with transfers.running(seed=2, commits=100):
        pass
    Session(server).run("SELECT pg_create_restore_point('chosen')")
    ledger_then = dict(transfers.committed)
    with transfers.running(seed=3, commits=100):
        pass
    server.stop()

    shutil.rmtree(server.data_folder)
    backup.rename(server.data_folder)
    (server.data_folder / "recovery.signal").touch()
    server.configure(
        {
            "restore_command": f"cp {archive}/%f %p",
            "recovery_target_name": "chosen",
            "recovery_target_action": "promote",
        }
    )
    server.start()
    session = Session(server)
    wait_until(lambda: not session.value("SELECT pg_is_in_recovery()"), "recovery has ended")
    assert transfers.balanced_ledger(session) == ledger_then
    for table in transfers.TABLES:
        assert_sound(session, table)

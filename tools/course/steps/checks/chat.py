"""Step 13's checks of the reader's chat server."""

import random
import resource
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from chat_client import EVENTS, HELLO, Client, Room, open_room, parse_events, post_request
from checking import check, check_with_timeout, expect, main

CURL = ["curl", "-q", "--silent", "--noproxy", "*", "--max-time", "100"]
LONG_MESSAGE = "x" * 4000


def curl(room: Room, path: str, *options: str) -> str:
    """Returns the body, and then the status."""
    command = [*CURL, "--write-out", "%{http_code}", *options, room.url + path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
        try:
            room.program.wait_until(lambda: client.poll() is not None,
                                    f"curl to get all of {path}. Close unless keep_alive is set")
        finally:
            client.kill()
        return client.communicate()[0]


def expect_departures(room: Room, descriptors: int, expectation: str) -> None:
    room.program.wait_until(lambda: room.program.descriptors() <= descriptors, expectation)


@check
def curl_gets_the_page() -> None:
    with open_room() as room:
        expect(curl(room, "/hello") == "Hello, world\n200", "a greeting from /hello")
        expect(curl(room, "/").endswith("</script>\n200"), "the whole page from /")
        expect(curl(room, "/missing") == "404", "a 404 from /missing")


@check
def one_curl_hears_what_another_says_as_text() -> None:
    said = ["hello", "%s%n <b>é</b>", "two\n\ndata: lines", "", "\r\nevent: x\r"]
    with open_room() as room, tempfile.TemporaryDirectory() as folder:
        head, body = Path(folder, "head"), Path(folder, "body")
        head.touch()
        command = [*CURL, "--no-buffer", "-D", str(head), "-o", str(body), room.url + "/events"]
        with subprocess.Popen(command) as member:
            try:
                room.program.wait_until(head.read_text, "the headers of /events to come at once")
                for message in said:
                    expect(curl(room, "/messages", "--data-binary", message) == "204",
                           "a 204 for a message")
                wanted = [*said[:-1], "\nevent: x\n"]
                room.program.wait_until(
                    lambda: body.exists() and parse_events(body.read_bytes()) == wanted,
                    f"/events to carry these messages: {wanted}")
            finally:
                member.kill()


@check
def a_connection_carries_requests_however_they_are_split() -> None:
    with open_room() as room:
        client = room.connect(HELLO * 3 + HELLO[:9])
        for _ in range(3):
            client.expect_response(200, b"Hello, world\n")
        room.connect().greet()  # while that one is in the middle of a request
        for byte in HELLO[9:]:
            client.send(bytes([byte]))
            time.sleep(0.001)
        client.expect_response(200, b"Hello, world\n")


@check
def a_client_that_resets_or_talks_nonsense_fails_alone() -> None:
    with open_room() as room:
        member, speaker = room.join(), room.connect()
        speaker.greet()
        before = room.program.descriptors()
        for request in (b"", HELLO[:9], HELLO, HELLO * 300, post_request("never whole")[:-1]):
            for reset in (False, True):
                room.connect(request).leave(reset)
        room.connect(b"nonsense\n\n").expect_response(400)
        room.connect(b"x" * 16384).expect_response(431)
        expect_departures(room, before, "it to close the socket of each client that has gone")
        speaker.say("still here")
        member.expect_message("still here")


@check
def a_burst_of_messages_drops_nobody() -> None:
    with open_room() as room:
        member, speakers = room.join(), [room.connect() for _ in range(100)]
        for speaker in speakers:
            speaker.greet()
        room.program.process.send_signal(signal.SIGSTOP)  # so that all arrive in one turn
        for number, speaker in enumerate(speakers):
            speaker.send(post_request(str(number)))
        room.program.process.send_signal(signal.SIGCONT)
        heard = {member.next_message() for _ in speakers}
        expect(heard == set(map(str, range(100))), "each of 100 messages once")


@check
def a_member_that_never_reads_is_dropped_and_holds_up_nobody() -> None:
    with open_room() as room:
        room.join(small_buffer=True)
        member, speaker = room.join(), room.connect()
        speaker.greet()
        before = room.program.descriptors()
        for _ in range(2000):
            speaker.say(LONG_MESSAGE)
            member.expect_message(LONG_MESSAGE)
            if room.program.descriptors() < before:
                break
        expect_departures(room, before - 1, "it to hang up on a member whose outbox is full")
        speaker.say("still here")
        member.expect_message("still here")


@check
def a_member_that_pauses_loses_nothing() -> None:
    with open_room() as room:
        member, speaker = room.join(small_buffer=True), room.connect()
        messages = [f"{number} {LONG_MESSAGE}" for number in range(50)]
        for message in messages:
            speaker.say(message)
        for message in messages:
            member.expect_message(message)


@check
def a_request_that_drips_or_never_comes_is_cut_off() -> None:
    with open_room(timeout=0.3) as room:
        silent, dripping = room.connect(), room.connect(b"GET /hello")

        def drip() -> bool:
            dripping.send(b"x")
            return dripping.has_ended()

        room.program.wait_until(drip, "one deadline for the whole request, however it drips")
        room.program.wait_until(silent.has_ended, "it to hang up on a client that says nothing")


@check_with_timeout
def members_and_busy_connections_outlive_the_timeout(timeout: float) -> None:
    with open_room(timeout) as room:
        member, speaker = room.join(), room.connect()
        for _ in range(8):
            speaker.greet()
            time.sleep(timeout / 5)
        expect(member.read_through(b"\n\n", "a heartbeat in a quiet room").startswith(b":"),
               "only heartbeats in a quiet room")
        room.connect().say("still here")
        member.expect_message("still here")


@check_with_timeout
def a_member_that_leaves_a_quiet_room_is_noticed(timeout: float) -> None:
    with open_room(timeout / 2) as room:
        member = room.join()
        before = room.program.descriptors()
        member.leave()
        expect_departures(room, before - 1, "a failed heartbeat to end that member's task")


@check
def it_holds_5000_idle_connections() -> None:
    _, limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
    with open_room() as room:
        members = []
        for _ in range(min(5000, limit - 100) // 100):
            members += [room.connect(EVENTS) for _ in range(50)]
            for _ in range(49):
                room.connect()
            room.connect().greet()  # the backlog is empty again
        for member in members:
            member.expect_response(200)
        room.program.expect_idle("while every client is silent")
        room.connect().say("to all")
        for member in members:
            member.expect_message("to all")


@check
def beyond_max_clients_newcomers_wait_their_turn() -> None:
    with open_room(descriptors=64) as room:
        clients = [room.connect(HELLO) for _ in range(150)]
        clients[0].expect_response(200, b"Hello, world\n")
        room.program.expect_idle("while it is full")
        expect(room.program.descriptors() < 64, "it to stop accepting at server.max_clients")
        clients[0].leave()
        for client in clients[1:]:
            client.expect_response(200, b"Hello, world\n")
            client.leave()


@check
def a_failed_accept_neither_ends_it_nor_makes_it_spin() -> None:
    with open_room(descriptors=64) as room:
        member = room.join()
        in_use = room.program.descriptors()
        resource.prlimit(room.program.process.pid, resource.RLIMIT_NOFILE, (in_use, 64))
        speaker = room.connect()
        room.program.expect_idle("for a moment after accept fails with EMFILE")
        resource.prlimit(room.program.process.pid, resource.RLIMIT_NOFILE, (64, 64))
        speaker.say("at last")
        member.expect_message("at last")


@check
def ctrl_c_with_everyone_connected_leaks_nothing() -> None:
    with open_room() as room:
        room.join(small_buffer=True)
        speakers = [room.connect() for _ in range(50)]
        for speaker in speakers:
            speaker.say(LONG_MESSAGE)  # many stay in that member's outbox
        room.join()
        room.connect(HELLO[:9])
        room.connect().greet()
        for speaker in speakers:
            speaker.send(post_request("on its way") * 200)
        speakers[-1].expect_response(204)


@check
def random_comings_and_goings_lose_no_message() -> None:
    chance = random.Random(13)
    with open_room() as room:
        witness, speakers = room.join(), [room.connect() for _ in range(4)]
        members: list[Client] = []
        for number in range(300):
            action = chance.choice(["join", "leave", "say", "say"])
            if action == "join":
                members.append(room.join())
            elif action == "leave" and members:
                members.pop(chance.randrange(len(members))).leave(reset=chance.random() < 0.5)
            else:
                message = f"{number}" + "".join(chance.choices("a :\né", k=chance.randrange(200)))
                speaker, request = chance.choice(speakers), post_request(message)
                split = chance.randrange(len(request))
                speaker.send(request[:split])
                speaker.send(request[split:])
                speaker.expect_response(204)
                for member in (witness, *members):
                    member.expect_message(message)


if __name__ == "__main__":
    main()

"""How time and memory grow with the horizon, regret curve and bounds included.

    python benchmarks/growth.py

Each size runs in a process of its own, after a short match has loaded the compiled code.
"""

import json
import resource
import subprocess
import sys
import time

import olgame
from olgame.adversaries import Dyadic, RandomSigns
from olgame.players import FollowTheLeader, GradientDescent, Hedge

MATCHES = {
    "follow-the-leader against dyadic": (olgame.Thresholds(), FollowTheLeader(), Dyadic()),
    "the same, with coins": (olgame.Thresholds(), FollowTheLeader(), Dyadic(coins=True)),
    "hedge, thinned": (olgame.Experts(2), Hedge(), RandomSigns()),
    "gradient descent, thinned": (olgame.Convex(3), GradientDescent(), RandomSigns()),
}


def measure(name, rounds):
    def seconds_for(rounds):
        log_every = rounds // 1000 if "thinned" in name else 1
        began = time.process_time()
        match = olgame.play(*MATCHES[name], rounds, log_every=log_every, compiled=True)
        assert match.curve.regret[-1] == match.regret
        played = time.process_time() - began
        assert all(verdict.status != "violated" for verdict in match.bounds)
        return played, time.process_time() - began

    seconds_for(2000)
    laps = [seconds_for(rounds) for _ in range(5 if rounds < 10**7 else 1)]
    return [*min(laps), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000]


def in_a_fresh_process(name, rounds):
    command = [sys.executable, __file__, name, str(rounds)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(sys.argv[1], int(sys.argv[2]))))
        sys.exit()
    print("| match | rounds | seconds | over a tenth as many | with bounds | peak MB |")
    print("|---|---|---|---|---|---|")
    for name in MATCHES:
        rounds = 10**8 if "thinned" in name else 10**6
        tenth = in_a_fresh_process(name, rounds // 10)[0]
        seconds, judged, megabytes = in_a_fresh_process(name, rounds)
        print(
            f"| {name} | {rounds:,} | {seconds:.2f} | {seconds / tenth:.1f}× | {judged:.2f} s"
            f" | {megabytes:.0f} |"
        )

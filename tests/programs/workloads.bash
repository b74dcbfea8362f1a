# shellcheck shell=bash disable=SC2034 # The tests and the benchmarks use these.
# Work for real programs to do.

WORKLOADS=$(realpath "$(dirname "${BASH_SOURCE[0]}")/workloads")

# Takes a number of rows, and inserts each with one statement.
PYTHON_INSERTS='
import sqlite3, sys
db = sqlite3.connect(":memory:", isolation_level=None)
db.execute("CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT)")
for row in range(int(sys.argv[1])):
    db.execute("INSERT INTO notes VALUES (?, ?)", (row, "note" * (row % 200)))
'

# Relative, because a socket's path is limited to about a hundred bytes.
REDIS_SOCKET=redis.sock

# redis_start PREFIX...: the server listens on no port. Returns once it has made its socket.
redis_start() {
	"$@" redis-server --port 0 --unixsocket "$REDIS_SOCKET" --save '' \
		</dev/null >redis.log 2>&1 3>&- &
	redis_job=$!
	until grep -qi 'ready to accept' redis.log 2>/dev/null && [[ -S $REDIS_SOCKET ]]; do
		kill -0 "$redis_job" || return
		sleep 0.02
	done
}

redis_stop() {
	[[ ! -S $REDIS_SOCKET ]] || redis-cli -s "$REDIS_SOCKET" shutdown nosave
	wait "$redis_job"
}

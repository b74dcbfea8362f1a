#!/usr/bin/env bats
# `tscprof -p` on real servers, which listen only on sockets in a directory of the test's.
# shellcheck disable=SC2034 # The helpers read $subject.
load helpers
load ../e2e/attach_helpers

POSTGRESQL=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
REQUESTS=1000

teardown() {
	kill_jobs TERM
	rm -rf "${open:-}"
}

# Bats's own directories are closed to other users.
make_open_directory() {
	require_root
	open=$(TMPDIR='' mktemp -d)
	chown nobody "$open"
	chmod 755 "$open"
}

serve() {
	"$@" </dev/null >server.log 2>&1 3>&- &
	subject=$!
}

ask() {
	bounded python3 "$WORKLOADS/ask.py" "${open:-.}/socket" $REQUESTS
}

# has_gone_round LOAD-PID: the second round to end has lain wholly within the recording.
has_gone_round() {
	(($(wc -l <rounds) > 1)) || has_ended "$1"
}

# examine FUNCTION LOAD-COMMAND...: the command makes $REQUESTS requests, each of which makes one
# call of the function. tscprof comes and goes under that load, and then counts one round of it.
examine() {
	local function=$1 flags load
	shift
	{ until [[ -e enough ]]; do "$@" >/dev/null && echo >>rounds || exit; done; } 3>&- &
	load=$!
	for flags in '' "-e $function,malloc,free,read,write,epoll_wait" '-e *' --all "-e $function,*@libc"; do
		read -r -a flags <<<"$flags"
		attach -q "${flags[@]}"
		: >rounds
		eventually has_gone_round $load
		detach
		# By default only the executable's calls are timed, and it may be a mere launcher.
		[[ ! ${flags[*]} ]] || assert_trace_is_sound
	done
	touch enough
	wait $load || fail "a request failed: $(<server.log)"

	attach -q -e "$function"
	"$@" >/dev/null
	detach
	assert_calls "${function%@*}" $REQUESTS
	"$@" >/dev/null
	assert_left_alone
}

@test "PostgreSQL, as another user, with a new backend for each client" {
	make_open_directory
	local as_nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
	"${as_nobody[@]}" "$POSTGRESQL/initdb" --no-sync -D "$open/db" >/dev/null 2>&1
	serve "${as_nobody[@]}" "$POSTGRESQL/postgres" -D "$open/db" -k "$open" -c listen_addresses= -c autovacuum=off
	eventually "$POSTGRESQL/pg_isready" -q -h "$open"
	"$POSTGRESQL/psql" -q -h "$open" -U nobody -c 'CREATE TABLE t (n int)' postgres
	echo 'INSERT INTO t VALUES (1)' >script.sql
	examine standard_ExecutorRun \
		bounded "$POSTGRESQL/pgbench" -h "$open" -U nobody -n -c 4 -t $((REQUESTS / 4)) -f script.sql postgres
	refute_contains "$(<server.log)" 'terminated by'
}

@test "nginx, whose workers have dropped their privileges" {
	make_open_directory
	cat >"$open/nginx.conf" <<-END
		daemon off; user nobody nogroup; worker_processes 2; pid nginx.pid; events {}
		http {
			access_log off;
			client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
			uwsgi_temp_path temp; scgi_temp_path temp;
			server { listen unix:$open/socket; return 200 "ok\n"; }
		}
	END
	serve /usr/sbin/nginx -p "$open" -c nginx.conf -e error.log
	eventually test -s "$open/nginx.pid"
	examine writev ask
	assert_equal "$(<"$open/error.log")" ''
}

@test "redis-server" {
	serve redis-server --port 0 --unixsocket socket --save ''
	eventually test -S socket
	examine setCommand bounded redis-benchmark -s socket -q -c 20 -n $REQUESTS -t set
}

@test "python3" {
	serve python3 "$WORKLOADS/answer.py" socket
	eventually test -S socket
	examine getppid ask
}

@test "node" {
	serve node "$WORKLOADS/answer.js" socket
	eventually test -S socket
	examine getpriority ask
}

@test "java" {
	serve java -Xmx64m "$WORKLOADS/Answer.java" socket
	eventually test -S socket
	examine statvfs64 ask
}

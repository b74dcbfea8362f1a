# shellcheck shell=bash source-path=SCRIPTDIR/..
# Real servers, recorded for some time and for ten times as long. They listen only on this machine.
source "$(dirname "$0")/../library.bash"

PATH=$PATH:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1):/usr/sbin

# PostgreSQL refuses to run as root, and another user may be unable to read the build tree.
open=$(mktemp -d)
trap 'rm -rf "$open"' EXIT
cp "$BUILD"/{tscprof,libtscprof*.so} "$open"
cd "$open"
as_user=()
if ((EUID == 0)); then
	chown nobody .
	as_user=(runuser -u nobody --)
fi

trace_mib() {
	calculate "$(stat --format=%s trace.bin) / 1024 / 1024"
}

# serve PID-FILE ARGUMENT...: runs the launcher until stop_serving.
launcher=(./tscprof -q)
serve() {
	pid_file=$1
	"${as_user[@]}" "${launcher[@]}" "${@:2}" </dev/null >server.log 2>&1 &
	until [[ -s $pid_file ]]; do
		kill -0 $!
		sleep 0.1
	done
}

stop_serving() {
	kill "$(head -n 1 "$pid_file")"
	wait
}

serve_postgresql() {
	serve db/postmaster.pid "$@" -- postgres -D db -k "$open" -c listen_addresses= -c fsync=off \
		-c autovacuum=off
	until pg_isready -q -h "$open"; do sleep 0.1; done
}

run_pgbench() {
	"${as_user[@]}" pgbench -h "$open" "$@" postgres >pgbench.log 2>&1 ||
		{ tail pgbench.log server.log >&2 && return 1; }
}

# under_pgbench CONNECTIONS [FLAG...]: each makes one transaction, which inserts one row.
under_pgbench() {
	serve_postgresql "${@:2}"
	run_pgbench -n -C -c 2 -t $(($1 / 2))
	stop_serving
	(($# == 1)) || expect_calls heap_insert "$1"
}

connection_rate() {
	awk '$1 == "tps" { print $3 }' pgbench.log
}

# compare_postgresql LABEL CONNECTIONS [FLAG...]
compare_postgresql() {
	compare "PostgreSQL, $2 connections, $1" "$2" under_pgbench "${@:3}"
	target 'native / recorded connections a second' "$native_rate / $(connection_rate)" '<=' 1.5
}

# under_wrk SECONDS
under_wrk() {
	local port
	port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	cat >nginx.conf <<-END
		daemon off; worker_processes 2; pid nginx.pid; events {}
		http {
			access_log access.log;
			client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
			uwsgi_temp_path temp; scgi_temp_path temp;
			server { listen 127.0.0.1:$port; root $open; }
		}
	END
	rm -f access.log
	serve nginx.pid -- nginx -p "$open" -c nginx.conf -e error.log
	wrk --threads 1 --connections 16 --duration "$1" "http://127.0.0.1:$port/nginx.conf" >wrk.log
	stop_serving
	expect_calls writev "$(wc -l <access.log)"
}

# compare LABEL AMOUNT COMMAND [ARGUMENT...]: the command takes the amount of load first.
compare() {
	local short view
	"$3" "$2" "${@:4}"
	short=$(trace_mib)
	"$3" $((10 * $2)) "${@:4}"
	heading "$1"
	figure 'trace' "$short" MiB
	figure 'after ten times as long' "$(trace_mib)" MiB
	target 'longer / shorter' "$(trace_mib) / $short" '<=' 1.5
	for view in report timeline 'timeline --format=json' 'report --from=2s' 'slowest --tree' open; do
		read -ra words <<<"$view"
		target "tscreport $view" "$(milliseconds tscreport "${words[@]}" -q) / 1000" '<=' 1 s
	done
}

"${as_user[@]}" initdb --no-sync --auth=trust -D db >initdb.log
serve_postgresql --paused
run_pgbench -i
stop_serving

launcher=(env)
under_pgbench 2000
native_rate=$(connection_rate)
launcher=(./tscprof -q)

compare_postgresql 'three of its functions' 500 \
	-e heap_insert@postgres,LWLockAcquire@postgres,XLogFlush@postgres
compare_postgresql 'by default' 400
compare_postgresql "'*@postgres'" 50 -e '*@postgres'
compare 'nginx, 3 seconds, by default' 3 under_wrk

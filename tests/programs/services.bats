#!/usr/bin/env bats
# Servers that root starts and another user runs, against their own statistics. They listen only on
# sockets in a directory of the test's.

load helpers

POSTGRESQL=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)

# Bats's own directories are closed to other users, and the build tree may be.
setup() {
	require_root
	enter_scratch
	open=$(TMPDIR='' mktemp -d)
	chmod 755 "$open"
	cp "$BUILD"/{tscprof,tscreport,libtscprof*.so} "$open"
	PATH=$open:$POSTGRESQL:/usr/sbin:$PATH
}

teardown() {
	local file
	for file in "${open:-.}"/{db/postmaster.pid,nginx.pid,nginx.pid.oldbin}; do
		[[ ! -e $file ]] || kill -QUIT "$(head -n 1 "$file")" || true
	done
	rm -rf "${open:-}"
}

# serve ARGUMENT...: starts the launcher in the background.
serve() {
	bounded tscprof -q "$@" </dev/null >server.log 2>&1 3>&- &
	server=$!
}

has_title() {
	report '.functions[].command' --by=process 2>/dev/null | grep -q "$1"
}

@test "PostgreSQL under runuser: statements agree with pgbench's, and processes have their titles" {
	install -d -o nobody "$open/db"
	runuser -u nobody -- initdb --no-sync -D "$open/db" >/dev/null 2>&1
	serve -e 'standard_ExecutorRun@postgres,epoll_wait' -- runuser -u nobody -- \
		postgres -D "$open/db" -k "$open/db" -c listen_addresses= -c autovacuum=off
	eventually pg_isready -q -h "$open/db"
	eventually has_title 'postgres: walwriter'
	eventually has_title 'postgres: checkpointer'
	echo 'SELECT 1' >script.sql
	bounded pgbench -h "$open/db" -U nobody -n -C -c 4 -t 50 -f script.sql postgres
	kill "$(head -n 1 "$open/db/postmaster.pid")"
	wait "$server"

	assert_calls standard_ExecutorRun 200
	has_title 'postgres: walwriter'
	assert_equal "$(report '[.runs[0] | .annexes, .exit_status, .lost_calls]')" '[null,0,0]'
	refute_contains "$(report .warnings)" 'not recorded'
}

# start_nginx DIRECTIVES
start_nginx() {
	cat >"$open/nginx.conf" <<-END
		$1
		user nobody nogroup; worker_processes 2; pid nginx.pid; events {}
		http {
			access_log access.log;
			client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
			uwsgi_temp_path temp; scgi_temp_path temp;
			server { listen unix:$open/socket; return 200; }
		}
	END
	serve -e accept4,epoll_wait --args=accept4:ret/i32 -- "$(command -v nginx)" -p "$open" -c nginx.conf -e error.log
	wait "$server"
	eventually test -s "$open/nginx.pid"
}

request() {
	for _ in {1..20}; do
		bounded curl --silent --fail --unix-socket "$open/socket" http://localhost/
	done
}

has_ended() {
	[[ $(report '.runs[0].running') == false ]]
}

# Replaces the binary as nginx's manual says, serves once more, and stops.
upgrade_nginx() {
	local old
	old=$(<"$open/nginx.pid")
	kill -USR2 "$old"
	eventually test -s "$open/nginx.pid.oldbin" -a -s "$open/nginx.pid"
	kill -QUIT "$old"
	eventually test ! -e "$open/nginx.pid.oldbin"
	request
	kill -QUIT "$(<"$open/nginx.pid")"
	eventually test ! -e "$open/nginx.pid"
	eventually has_ended
	assert_equal "$(wc -l <"$open/access.log")" 40
}

# A worker may wake up for a connection that another takes, so some calls fail.
accepted() {
	report '[.functions[] | select(.arg >= 0) | .calls] | add' --by=arg -e accept4
}

@test "nginx: an upgrade that clears the environment is named, with the remedy" {
	start_nginx ''
	request
	has_title 'nginx: worker process'
	upgrade_nginx
	assert_equal "$(accepted)" 20
	assert_contains "$(report .warnings)" "1 program was not recorded (started without the run's LD_PRELOAD"
	assert_contains "$(report .warnings)" 'in nginx.conf'
}

@test "nginx: with that remedy, an upgrade is followed" {
	start_nginx "$(printf 'env %s; ' LD_PRELOAD TSCPROF_{RUN,RUN_TRACE,SYMBOLS,ARGS})"
	request
	upgrade_nginx
	assert_equal "$(accepted)" 40
	refute_contains "$(report .warnings)" 'not recorded'
}

# Were the children not held back, they would leave over 800 MiB.
@test "children that make results faster than one of them can merge do not fill the trace" {
	build_program ../../bench/programs/growing
	TIMEOUT_SECONDS=600 profile TSCPROF_SAMPLE=1 'TSCPROF_SYMBOLS=step*@growing' ./growing crowd 600
	assert_equal "$(report '[.functions[].calls] | add')" $((600 * 8000))
	(($(stat --format=%s trace.bin) < 480 << 20))
}

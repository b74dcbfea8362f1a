#!/usr/bin/env bats
# A server under load, against its own statistics.

load helpers

teardown() {
	[[ ! -S $REDIS_SOCKET ]] || redis_stop
}

statistic() {
	sed -nE "s/^$1([0-9]+).*/\1/p" statistics
}

@test "redis-server: replies written agree with the server's own count" {
	redis_start profile TSCPROF_SYMBOLS='*'
	bounded redis-benchmark -s "$REDIS_SOCKET" -q -c 20 -n 5000 -t set,get
	redis-cli -s "$REDIS_SOCKET" info everything >statistics
	redis_stop

	assert_equal "$(statistic cmdstat_set:calls=)" 5000
	assert_equal "$(statistic cmdstat_get:calls=)" 5000
	local writes
	writes=$(report '[.functions[] | select(.name | test("^writev?$")) | .calls] | add')
	# The statistics were taken before their own reply was written.
	assert_equal "$writes" $(($(statistic total_writes_processed:) + 1))
}

#!/usr/bin/env bats
# Stacks on aarch64. `make test-arm` sets CC, GUEST_PRELOAD and EMULATOR.
load ../e2e/helpers
load ../e2e/stacks_helpers
load emulation

@test "a random walk has exactly its own stacks" {
	assert_wanders 2000 "${TEST_SEED:-1}"
}

@test "stacks pass through timed calls, signal frames and generated code" {
	climb TSCPROF_STACKS=summit TSCPROF_SYMBOLS=relay,leap -- stubs
	assert_stacks 'allocate often relay stubs main=1' 'leap leaping relay stubs main=1'
	climb TSCPROF_STACKS=summit -- signals
	assert_stacks 'handler (signal) interrupted signals main=2'
	climb TSCPROF_STACKS=summit -- generated
	assert_contains "$(stacks)" 'allocate often (generated code) generating'
}

@test "handlers that interrupt a probe make no stack wrong, and few cut" {
	assert_weathers_storm 2000
}

@test "a damaged stack is cut, and never faults" {
	assert_survives_damage 1000 "${TEST_SEED:-1}"
}

@test "with no flag, a spike has its stack" {
	climb TSCPROF_SYMBOLS=nap -- spike 20000
	assert_equal "$(report '.calls[0].stack[:3]' slowest)" '["unlucky","spike","main"]'
}

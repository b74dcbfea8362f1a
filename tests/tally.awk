# Judges the TAP output of one test file. A crash, or a file with no test, is a failure.
/^(not )?ok [0-9]+.*# (skip|SKIP)/ { skipped++; skips = skips "    " $0 "\n"; next }
/^ok [0-9]/ { passed++; next }
/^not ok [0-9]/ { failed++ }
{ details = details "    " $0 "\n" }

END {
	if (!failed && (status != 0 || passed + skipped == 0)) {
		failed = 1
		details = details "    ended with status " status " after " passed + 0 " tests\n"
	}
	printf "%s %s\n%s%s", failed ? "FAIL" : "ok  ", file, skips, failed ? details : ""
	print passed + 0, failed + 0, skipped + 0 >>tallies
}

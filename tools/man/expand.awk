# Usage: awk -v version=VERSION -f expand.awk ROWS PAGE.in
# Each of the ROWS is type@name@letter@value@default@help, with the fields as C wrote them.

function unquoted(field) {
	gsub(/^ *["']?|["']? *$/, "", field)
	gsub(/-/, "\\-", field)
	return field == "0" || field == "NULL" ? "" : field
}

function entry(heading, help, fallback) {
	return ".TP\n" heading "\n" help "." (fallback == "" ? "" : "\nThe default is \\fB" fallback "\\fR.") "\n"
}

NR == FNR {
	if (split($0, fields, "@") < 6)
		next
	type = unquoted(fields[1])
	name = unquoted(fields[2])
	letter = unquoted(fields[3])
	value = unquoted(fields[4])
	fallback = unquoted(fields[5])
	help = $0
	sub(/^[^@]*@[^@]*@[^@]*@[^@]*@[^@]*@/, "", help)
	help = unquoted(help)

	assignment = value == "" ? "" : "=\\fI" value "\\fR"
	flag = (letter == "" ? "" : "\\fB\\-" letter "\\fR, ") "\\fB\\-\\-" name "\\fR"
	flags = flags entry(flag (type == "SWITCH" ? "[" assignment "]" : assignment), help, fallback)
	if (type != "OTHER")
		settings = settings entry("\\fBTSCPROF_" toupper(name) "\\fR" assignment, help, fallback)
	next
}

$0 == "@FLAGS@" {
	printf "%s", flags
	next
}

$0 == "@SETTINGS@" {
	printf "%s", settings
	next
}

{
	gsub(/@VERSION@/, version)
	print
}

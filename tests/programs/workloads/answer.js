// Answers each request on the socket that it is given, with one call of getpriority.
const os = require('os');

require('http').createServer((request, response) => {
	os.getPriority();
	response.end('ok\n');
}).listen(process.argv[2]);

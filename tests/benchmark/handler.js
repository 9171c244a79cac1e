// Answers each POST with 204. A GET takes the times at which those came, in nanoseconds of the monotonic clock.
const arrivals = [];

require("node:http")
  .createServer((request, response) => {
    if (request.method === "GET") {
      const all = arrivals.length >= Number(request.url.slice(1));
      response.end(JSON.stringify(all ? arrivals.splice(0) : []));
      return;
    }
    request.resume().on("end", () => {
      arrivals.push(Number(process.hrtime.bigint()));
      response.writeHead(204).end();
    });
  })
  .listen(Number(process.argv[2]), "127.0.0.1");

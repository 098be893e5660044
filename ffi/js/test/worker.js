import * as chunkfold from "chunkfold";
import { runJobs } from "./jobs.js";
import { runScenario } from "./scenarios.js";

export default {
  async fetch(request) {
    const url = new URL(request.url);
    const argument = JSON.parse(url.searchParams.get("argument"));
    if (url.pathname === "/proxy") {
      const upstream = await fetch(`http://upstream${argument.path}`);
      return new Response(
        upstream.body.pipeThrough(chunkfold[argument.command]({ ...argument.options, response: upstream })),
      );
    }
    try {
      if (url.pathname === "/scenario") return Response.json(await runScenario(argument));
      return Response.json(await runJobs(new Uint8Array(await request.arrayBuffer()), argument));
    } catch (error) {
      return new Response(error.stack, { status: 500 });
    }
  },
};

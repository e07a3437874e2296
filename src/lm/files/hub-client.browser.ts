// Stands in for @huggingface/hub, whose `exports` lead a bundler to its build for Node. These are its two requests that we make.
interface Connection {
  hubUrl: string;
  accessToken?: string;
  revision: string;
  fetch: typeof fetch;
}

async function ask({ hubUrl, accessToken, fetch }: Connection, path: string): Promise<unknown> {
  const headers = accessToken ? { authorization: `Bearer ${accessToken}` } : undefined;
  const reply = await fetch(`${hubUrl}/api/models/${path}`, { headers });
  if (reply.ok) return reply.json();
  throw Object.assign(new Error(`the hub answered ${reply.status}`), { statusCode: reply.status });
}

export function modelInfo(request: Connection & { name: string }): Promise<unknown> {
  return ask(request, `${request.name}/revision/${request.revision}?expand=sha`);
}

export async function* listFiles(request: Connection & { repo: string }): AsyncGenerator<unknown> {
  yield* (await ask(request, `${request.repo}/tree/${request.revision}`)) as unknown[];
}

// What every view shares. The place is in the address, so that Back and bookmarks work.

export const app = { me: null, directory: {}, team: {}, refresh: async () => {} };

export function place() {
  const [path, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view: path.slice(1) || "day" };
}

export function link(view, params = {}) {
  const given = Object.entries({ user: place().user, ...params }).filter(([, value]) => value);
  return `#/${view}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

export function go(view, params) {
  location.hash = link(view, params);
}

export const user = () => place().user || app.me.user;

export const entries = () => [...(app.directory.tasks ?? []), ...(app.directory.behaviors ?? [])];

export const taskNames = () => [
  ...new Set([...entries().filter((entry) => !entry.done), ...(app.team.tasks ?? [])].map(({ name }) => name)),
];

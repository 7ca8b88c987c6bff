// Storage that may be full or switched off, which the studio can live with.

function store(name) {
  return {
    get(key) {
      try {
        return JSON.parse(window[name].getItem(key));
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        window[name].removeItem(key); // an old copy must not outlive a new one that does not fit
        window[name].setItem(key, JSON.stringify(value));
      } catch {
        // The server's session still covers a reload.
      }
    },
  };
}

export const tabStore = store("sessionStorage");
export const siteStore = store("localStorage");

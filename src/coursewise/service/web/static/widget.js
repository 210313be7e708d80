// <coursewise-list>: a list of courses on any page. The manual's widget.md describes its attributes.
//
// The heading and the links are the page's own elements, so its style sheets give them their look. The layout is in a
// shadow root, out of their reach. Text is never parsed as HTML, and nothing is written to cookies or storage.
(() => {
  "use strict";
  const TAG = "coursewise-list";
  if (customElements.get(TAG)) return;

  const SCRIPT = document.currentScript?.src;
  const PATIENCE = 8000; // ms, after which the service counts as away
  const SEEN_SHARE = 0.5, SEEN_AFTER = 1000; // an impression is half of a card, on screen for a second
  const CODE = /^[A-Z&]{2,8}[ -]?\d{1,4}[A-Z]{0,2}$/i; // any other id is a key that means nothing to a learner
  const KINDS = {
    recommended: { route: "recommendations", count: 4, courseAs: "exclude" },
    similar: { route: "similar", count: 4, courseAs: "course" },
    next: { route: "recommendations", count: 1, courseAs: "after" },
  };
  const IMPERSONAL = ["starter", "popular", "foundation", "catalogue"];
  const WORDS = {
    en: {
      recommended: "Recommended for you", similar: "Similar courses", next: "Your next step",
      starters: "Good places to start", new: "New", promoted: "Promoted",
      missing: "Requires: ", check_eligibility: "Check eligibility: ",
    },
    zh: {
      recommended: "为你推荐", similar: "相似课程", next: "你的下一步",
      starters: "入门推荐", new: "新课", promoted: "推广",
      missing: "先修要求：", check_eligibility: "请确认选课资格：",
    },
  };

  // A constructed sheet needs no 'unsafe-inline' in the page's Content-Security-Policy.
  const SHEET = new CSSStyleSheet();
  SHEET.replaceSync(`
    :host { display: block; }
    :host(:not([state=ready])) { display: contents !important; }
    :host([hidden]:not([state=none])) { display: none !important; }
    ul {
      --width: var(--coursewise-width, 13em); --least: var(--width);
      display: grid; gap: .75em; margin: 0; padding: 0; list-style: none;
      grid-template-columns: repeat(auto-fit, minmax(min(100%, var(--least)), 1fr));
    }
    /* Four cards that do not fit in a row go two and two, and not three and one. */
    ul:has(li:nth-child(4):last-child) { --least: max(var(--width), min(40%, (4 * var(--width) + 2.25em - 100%) * 999)); }
    li {
      position: relative; display: flex; flex-direction: column; gap: .35em; padding: .9em 1em;
      border: 1px solid var(--coursewise-line, color-mix(in srgb, currentColor 24%, transparent));
      border-radius: var(--coursewise-radius, .5em); overflow-wrap: anywhere;
    }
    li.linked:is(:hover, :focus-within) { border-color: currentColor; }
    li ::slotted(*) { font-weight: 600; line-height: 1.3; }
    /* The link's overlay covers the whole card only if the link is not positioned itself. */
    ::slotted(a) { position: static !important; }
    ::slotted(a)::before { content: ""; position: absolute; inset: 0; }
    p { margin: 0; font-size: .875em; line-height: 1.4; }
    [part=facts], [part=condition] { font-size: max(.8125em, 12px); }
    [part=condition] { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; }
    [part=condition] { margin-top: auto; padding-top: .3em; }
    [part=condition] + [part=condition] { margin-top: 0; padding-top: 0; }
    [part=reason] { margin-top: .15em; }
    [part=badge] { margin-inline-end: .25em; padding: 0 .45em; border: 1px solid; border-radius: .3em; }
    img { order: -1; width: 100%; max-height: 12em; aspect-ratio: 16 / 9; object-fit: cover; border-radius: .25em; }
  `);

  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children.filter(Boolean));
    return made;
  }

  const paragraph = (part, ...content) => content.some(Boolean) && element("p", { part }, ...content);

  /** Reports each card once when it has been seen, and each click. */
  class Reporter {
    #courses = new Map();
    #timers = new Map();
    #reported = new Set();
    #observer = new IntersectionObserver((changes) => changes.forEach(this.#time), { threshold: SEEN_SHARE });

    constructor(address, listId, ended) {
      Object.assign(this, { address, listId });
      // A tab in the background shows nothing, so the cards are timed afresh when it comes back.
      document.addEventListener("visibilitychange", () => this.#restart(!document.hidden), { signal: ended });
      ended.addEventListener("abort", () => this.#restart(false));
    }

    watch(card, link, course) {
      this.#courses.set(card, course);
      if (!document.hidden) this.#observer.observe(card);
      const clicked = (event) => event.button < 2 && this.#send([course], "impression", "click");
      link?.addEventListener("click", clicked);
      link?.addEventListener("auxclick", clicked);
    }

    #restart(watching) {
      this.#observer.disconnect();
      this.#timers.forEach(clearTimeout);
      this.#timers.clear();
      if (watching) for (const card of this.#courses.keys()) this.#observer.observe(card);
    }

    #time = ({ target, intersectionRatio }) => {
      clearTimeout(this.#timers.get(target));
      this.#timers.delete(target);
      if (intersectionRatio >= SEEN_SHARE) this.#timers.set(target, setTimeout(this.#seen, SEEN_AFTER, target));
    };

    // Cards that come into view together are reported together.
    #due = [];
    #seen = (card) => {
      if (this.#due.push(this.#courses.get(card)) > 1) return;
      setTimeout(() => this.#send(this.#due.splice(0), "impression"), 20);
    };

    #send(courses, ...types) {
      const isNew = (key) => !this.#reported.has(key) && this.#reported.add(key);
      const reports = types
        .map((type) => ({ list_id: this.listId, type, courses: courses.filter((course) => isNew(type + course)) }))
        .filter((report) => report.courses.length);
      if (!reports.length) return;
      // As plain text it needs no preflight, and keepalive lets it outlive the page that a click leaves.
      const body = JSON.stringify(reports);
      fetch(this.address, { method: "POST", body, keepalive: true, credentials: "omit" }).catch(() => {});
    }
  }

  class List extends HTMLElement {
    static observedAttributes = [
      "kind", "link", "course", "count", "query", "show", "heading", "heading-level", "course-url", "lang", "service",
    ];
    #root = this.attachShadow({ mode: "open" });
    #showing = new AbortController();
    #isDue = false;

    constructor() {
      super();
      this.#root.adoptedStyleSheets = [SHEET];
    }

    connectedCallback() {
      this.#refreshSoon();
    }

    disconnectedCallback() {
      this.#showing.abort();
    }

    attributeChangedCallback(_, before, after) {
      if (before !== after) this.#refreshSoon();
    }

    // Attributes that change together make one request.
    #refreshSoon() {
      if (this.#isDue) return;
      this.#isDue = true;
      queueMicrotask(() => {
        this.#isDue = false;
        if (this.isConnected) this.#refresh();
      });
    }

    async #refresh() {
      this.#showing.abort();
      const { signal } = (this.#showing = new AbortController());
      this.#clear("loading"); // at once, since the list on show may be another learner's
      try {
        const asked = this.#request(), options = {
          credentials: "omit", // an administrator's cookie must not change what a page shows
          signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]),
        };
        let response = await fetch(asked.address, options);
        // The page of a course that is newer than the catalogue still gets its list, which cannot hold that course.
        if (response.status === 404 && asked.withoutCourse) response = await fetch(asked.withoutCourse, options);
        const answer = await response.json();
        if (signal.aborted) return;
        if (!response.ok) throw new Error(answer.detail);
        answer.items.length ? this.#show(asked, answer, signal) : this.#clear("empty");
      } catch (error) {
        if (signal.aborted) return;
        const hint = error instanceof TypeError ? ` Is the service up, with --allow-origin ${location.origin}?` : "";
        console.warn(`Coursewise shows no list: ${error.message}${hint}`);
        this.#clear("failed");
      }
    }

    /** Undefined if it is empty too, as a page's template leaves it when it has no value. */
    #given(name) {
      return this.getAttribute(name)?.trim() || undefined;
    }

    #request() {
      const kind = this.#given("kind")?.toLowerCase() ?? "recommended", course = this.#given("course");
      if (!Object.hasOwn(KINDS, kind)) throw new Error("kind must be recommended, similar or next.");
      if (kind === "similar" && !course) throw new Error("Similar courses need the attribute course.");
      const service = this.#given("service")?.replace(/\/?$/, "/") ?? SCRIPT;
      if (!service) throw new Error("Give the service's address in the attribute service.");
      const root = new URL(service, document.baseURI);
      const tag = this.closest("[lang]")?.lang || navigator.language;
      const language = tag.toLowerCase().startsWith("zh") ? "zh" : "en";

      const query = new URLSearchParams(this.#given("query"));
      const link = new URLSearchParams(this.#given("link")?.replace(/^[^=?]*\?/, ""));
      if (query.has("key") || link.has("key")) throw new Error("A key must never be in a page. Use a signed link.");
      for (const name of ["learner", "expires", "signature"]) if (link.get(name)) query.set(name, link.get(name));
      const { route, count, courseAs } = KINDS[kind];
      query.set("k", this.#given("count") ?? count);
      query.set("language", language);
      const plain = new URL(`api/${route}?${query}`, root), address = new URL(plain);
      if (course) address.searchParams.append(courseAs, course);
      const withoutCourse = course && courseAs === "exclude" && plain;
      return { kind, language, root, address, withoutCourse, isAnonymous: !query.has("learner") };
    }

    /** While there is no list, the element has no box, and shows whatever the page put inside it. */
    #clear(state) {
      for (const own of this.querySelectorAll(":scope > [slot^=coursewise]")) own.remove();
      this.#root.replaceChildren(state === "loading" ? "" : element("slot", {}));
      this.setAttribute("state", state);
    }

    #show({ kind, language, root, isAnonymous }, { items, list_id }, ended) {
      const words = WORDS[language], lang = language === "zh" ? "zh-Hans" : "en";
      const isStarters = kind !== "similar" && items.every((item) => IMPERSONAL.includes(item.evidence.kind));
      const title = words[isStarters ? "starters" : kind], heading = this.getAttribute("heading") ?? title;
      const level = this.#given("heading-level")?.match(/^[1-6]$/) ?? 2;
      if (heading) this.append(element(`h${level}`, { slot: "coursewise", ...(heading === title && { lang }) }, heading));

      const reporter = isAnonymous ? null : new Reporter(new URL("api/reports", root), list_id, ended);
      const cards = items.map((item, place) => {
        const slot = `coursewise-${place}`, href = this.#addressOf(item);
        const name = element(href ? "a" : "span", { slot, dir: "auto", ...(href && { href }) }, item.title);
        const card = element(
          "li", { part: "card", class: href && "linked" }, element("slot", { name: slot }), ...this.#about(item, words),
        );
        for (const text of card.querySelectorAll("[part=reason], [part=badge], [part=condition]")) text.lang = lang;
        this.append(name);
        reporter?.watch(card, href ? name : null, item.course_id);
        return card;
      });
      // Safari stops calling it a list when it has no bullets, unless the role is spelt out.
      const list = element("ul", { part: "list", role: "list", "aria-label": heading || title }, ...cards);
      this.#root.replaceChildren(element("slot", { name: "coursewise" }), list);
      this.setAttribute("state", "ready");
    }

    #addressOf(item) {
      const own = this.#given("course-url")?.replaceAll("{course_id}", encodeURIComponent(item.course_id));
      const address = own || item.url, base = document.baseURI;
      return address && URL.canParse(address, base) && /^https?:$/.test(new URL(address, base).protocol) ? address : "";
    }

    #about(item, words) {
      const { course_id, attributes, reserved } = item;
      const names = (this.getAttribute("show") ?? "code school category").split(/[\s,]+/);
      const known = { code: CODE.test(course_id) && course_id !== item.title ? [course_id] : [], ...attributes };
      const facts = names.filter((name) => name !== "image").map((name) => known[name]?.[0]);
      const source = names.includes("image") && attributes.image?.[0];
      const image = source && element("img", { part: "image", alt: "", loading: "lazy", src: source });
      if (image) image.onerror = () => image.remove();
      const badge = reserved && element("span", { part: "badge" }, words[reserved]);
      // The badge says it already.
      const reason = reserved ? item.reason.replace(new RegExp(`^${words[reserved]}[.。]\\s*`), "") : item.reason;
      return [
        image,
        paragraph("facts", badge, badge && " ", [...new Set(facts.filter(Boolean))].join(" · ")),
        paragraph("reason", reason),
        paragraph("condition", item.missing && words.missing + item.missing),
        paragraph("condition", item.check_eligibility && words.check_eligibility + item.check_eligibility),
      ];
    }
  }

  customElements.define(TAG, List);
})();

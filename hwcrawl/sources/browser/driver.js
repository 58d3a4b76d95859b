// Runs in the page before its own scripts. It is ES5, which is all that Splash's WebKit knows.
window.hwcrawl = (function () {
  "use strict";
  var QUIET_MS = 120, PATIENCE_MS = 3000, LONGEST_TIMER_MS = 5000, LONGEST_DEBOUNCE_MS = 1000;
  var DEEPEST_TIMER = 2, DEEPEST_YIELD = 20, LONGEST_MESSAGE = 200;
  var MENUS = "[role=combobox]:not(select), [aria-haspopup=listbox], [data-toggle=dropdown], [data-bs-toggle=dropdown]";
  var OPTIONS = "[role=option]:not(option), [role=menuitemradio], .dropdown-menu a, .dropdown-menu button";
  var CONTROLS = "input, select, textarea, button, [role=button], a[href='#'], a[href^='javascript:'], " + MENUS;
  var AT_WORK = /^\s*(searching|loading|initiali[sz]ing|preparing|processing|please wait)\b[^.]*(\.\.\.|\u2026)\s*$/i;
  var CELLS = "[role=gridcell], [role=cell], [role=rowheader]";
  var lastChange = Date.now(), timers = {}, depth = 0, lastFilled = null, isRead = false, hasSettled = false, roots = [];
  var quiet = QUIET_MS, requests = 0, frames = 0, nextFrame = window.requestAnimationFrame.bind(window);
  var isTyping = false;  // A wait for the next key can be cut short, since none will come.
  var missed = "";  // A value that was to be chosen, and that the page does not offer.
  var linked = {}, clicked = null;  // The addresses of links drawn since the last action, and its own link.
  var unopened = [];  // The options that were in sight before a menu was opened.
  var windowed = null;  // The list that draws only some of its rows.

  function array(items) {
    return Array.prototype.slice.call(items);
  }

  // With no root, it looks in the whole page, open shadow roots included.
  function all(selector, root) {
    if (root) return array(root.querySelectorAll(selector));
    return Array.prototype.concat.apply([], roots.map(function (each) {
      return each.host && !each.isConnected ? [] : all(selector, each);
    }));
  }

  // Scrolling and resizing take effect with the next frames, which a busy machine draws late.
  // Splash draws none.
  function awaitFrames(then) {
    if (!window.IntersectionObserver) return;
    frames++;
    nextFrame(function () { nextFrame(function () { frames--; if (then) then(); }); });
  }

  function stir() {
    lastChange = Date.now();
  }

  // Says whether any of the changes added an element.
  function noteChanges(changes) {
    var hasGrown = false;
    changes.forEach(function (change) {
      isRead = false;
      if (change.type !== "attributes") stir();
      array(change.addedNodes).forEach(function (node) {
        if (node.nodeType !== 1) return;
        hasGrown = true;
        if (node.matches("li, article")) all("a[href]", node).forEach(function (link) { linked[unanchored(link.href)] = true; });
      });
    });
    return hasGrown;
  }

  function unanchored(url) {
    return url.split("#")[0];
  }

  var observer = new MutationObserver(noteChanges);

  function watch(root) {
    roots.push(root);
    observer.observe(root, {childList: true, characterData: true, attributes: true, subtree: true});
  }

  watch(document);
  var attachShadow = Element.prototype.attachShadow;
  if (attachShadow) Element.prototype.attachShadow = function (options) {
    var root = attachShadow.call(this, options);
    if (options.mode === "open") watch(root);
    return root;
  };

  // What awaits a timer runs a few promise jobs after it, and counts as a part of it.
  function leaveTimer(jobs) {
    if (jobs) Promise.resolve(jobs - 1).then(leaveTimer); else depth = 0;
  }

  // Runs a callback as soon as may be. Browsers hold a chain of timers to one in 4 ms.
  function hurry(callback) {
    var channel = new MessageChannel();
    channel.port1.onmessage = function () { callback(); };
    channel.port2.postMessage(0);
  }

  // A short timer may be a debounce or a late result, so it is waited for. One that sets itself
  // again and again is a clock, and is not.
  [
    ["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"], ["requestIdleCallback", "cancelIdleCallback"]
  ].forEach(function (names) {
    var set = window[names[0]], clear = window[names[1]], kind = /Idle/.test(names[0]) ? "idle" : "";
    if (!set) return;
    window[names[0]] = function (callback, delay) {
      var given = array(arguments), level = depth + 1, id;
      if (typeof callback !== "function") return set.apply(window, given);
      given[0] = function () {
        if (timers[kind + id]) stir();
        delete timers[kind + id];
        depth = level++;
        try { return callback.apply(this, arguments); } finally { leaveTimer(8); }
      };
      if (isTyping && names[0] === "setTimeout" && delay <= LONGEST_DEBOUNCE_MS) given[1] = Math.min(delay, 20);
      id = set.apply(window, given);
      // A long list may be drawn one row to a timer.
      if (level > DEEPEST_YIELD && names[0] === "setTimeout" && delay <= 10 && noteChanges(observer.takeRecords())) {
        timers[id] = true;
        hurry(function () {
          if (timers[id]) { clear.call(window, id); given[0].apply(window, given.slice(2)); }
        });
      }
      if (level <= (delay > 10 ? DEEPEST_TIMER : DEEPEST_YIELD) && !(delay >= LONGEST_TIMER_MS)) timers[kind + id] = true;
      return id;
    };
    window[names[1]] = function (id) {
      delete timers[kind + id];
      clear.call(window, id);
    };
  });

  // React works in slices, and asks for the next with a message.
  var post = MessagePort.prototype.postMessage;
  MessagePort.prototype.postMessage = function () {
    stir();
    return post.apply(this, arguments);
  };
  window.addEventListener("load", stir);

  var postToWorker = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function () {
    stir();
    this.addEventListener("message", stir);
    return postToWorker.apply(this, arguments);
  };

  // The crawler hears of a request a little after the page has made it.
  function track(start) {
    requests++;
    start(function () { requests--; stir(); });
  }

  var fetch = window.fetch, send = XMLHttpRequest.prototype.send;

  // A list may fetch the page of each match, for an excerpt or to have it ready. The link is enough.
  function isPreview(address) {
    var link = document.createElement("a");
    link.href = address;
    noteChanges(observer.takeRecords());
    return linked[unanchored(link.href)] && link.pathname !== location.pathname && link.href !== clicked;
  }

  window.fetch = function (address, options) {
    var given = arguments;
    return new Promise(function (resolve, reject) {
      track(function (done) {
        Promise.resolve().then(function () {  // By then, the row has been added.
          if (options || !isPreview(address)) return fetch.apply(window, given).then(resolve, reject);
        }).then(done, done);
      });
    });
  };
  XMLHttpRequest.prototype.send = function () {
    var request = this;
    send.apply(request, arguments);
    if (request.readyState !== 4) track(function (done) { request.addEventListener("loadend", done, {once: true}); });
  };

  function isTick(control) {
    return /^(radio|checkbox)$/.test(control.type);
  }

  function words(element) {
    return element.textContent.replace(/\s+/g, " ").trim();
  }

  // What a box to tick or an option says, less the count that a facet puts after it.
  function caption(element) {
    var label = element.labels && element.labels[0] || (isTick(element) ? element.parentElement : element);
    var count = all("*", label).filter(function (part) { return /^\(?[\d,. ]+\)?$/.test(words(part)); }).pop();
    var text = words(label), cut = count ? text.lastIndexOf(words(count)) : text.search(/\([\d,. ]+\)$/);
    return cut > 0 ? text.slice(0, cut).trim() : text;
  }

  function tickValue(box) {
    return box.name || box.value !== "on" ? box.value : caption(box);
  }

  // The heading or the id of the panel that a control stands in.
  function panelName(control) {
    return ancestors(control).slice(0, 9).reduce(function (found, panel) {
      if (found || panel === document.body) return found;
      var heading = [panel.firstElementChild, panel.previousElementSibling].filter(function (element) {
        return element && element.matches("h2, h3, h4, h5, h6, legend, summary, [class*=header], [class*=title]") &&
          !element.contains(control) && words(element).length < 40;
      })[0];
      var isStable = panel.id && !/\d/.test(panel.id) && all("input", panel).length > 1;
      return heading && words(heading) || (isStable && panel.id) || "";
    }, "");
  }

  // The header of the column that a box or a list filters. Its own row may hold only the filters.
  function columnName(control) {
    var cell = control.closest("[role=columnheader], th, thead td, tfoot td");
    if (!cell || !control.matches("select, input") || /^(button|submit|checkbox|radio)$/.test(control.type)) return "";
    var rows = !cell.closest("table") ? [] : array(cell.closest("table").rows);
    var above = rows.slice(0, 3).filter(function (row) {
      return row.rowIndex < cell.parentElement.rowIndex && row.cells.length === cell.parentElement.children.length;
    }).map(function (row) { return row.cells[cell.cellIndex]; });
    var headers = above.filter(function (each) { return each && each.matches("th, thead td"); });
    return [cell].concat(headers).map(wordsBesideControls).filter(Boolean)[0] || "";
  }

  function wordsBesideControls(element) {
    var copy = element.cloneNode(true);
    all("select, button, [role=listbox]", copy).forEach(function (control) { control.remove(); });
    return words(copy);
  }

  // A facet's boxes have no name, and come and go with the results.
  function isInFacet(control) {
    var item = control.closest("li, label");
    var hasFellows = item && all("input[type=checkbox], input[type=radio]", item.parentElement.parentElement).length > 1;
    return isTick(control) && !control.name && (control.value !== "on" || (hasFellows && caption(control) !== words(item)));
  }

  // Gives each control a name that is the same on every load. Only boxes to tick share one.
  function nameControls() {
    var uses = Object.create(null);
    all(CONTROLS).forEach(function (control) {
      var isFacet = isInFacet(control), isBound = /^(number|date)$/.test(control.type);
      var name = isFacet ? panelName(control) : ["name", "id", "aria-label"].reduce(function (found, key) {
        return found || control.getAttribute(key);
      }, "");
      name = name || (isBound && panelName(control)) || control.getAttribute("placeholder") ||
        control.getAttribute("type") || control.tagName.toLowerCase();
      if (!(isFacet || (control.name && isTick(control)))) {
        uses[name] = (uses[name] || 0) + 1;
        if (uses[name] > 1) name += "_" + uses[name];
      }
      control.setAttribute("data-hwcrawl", name);
    });
  }

  function named(name) {
    nameControls();
    var found = all(CONTROLS).filter(function (control) {
      return control.getAttribute("data-hwcrawl") === name;
    });
    if (!found.length) missed = name;
    return found;
  }

  // Some widgets answer to the press of the button, and not to the click.
  function click(element) {
    ["pointerdown", "mousedown", "pointerup", "mouseup"].forEach(function (type) {
      fire(element, type, {button: 0, ctrlKey: false, pointerType: "mouse"});
    });
    clicked = element.href;
    element.click();
  }

  function openOptions() {
    return all(OPTIONS).filter(function (option) { return isSeen(option) && unopened.indexOf(option) < 0; });
  }

  function fire(element, type, properties) {
    var event = new Event(type, {bubbles: true, cancelable: true, composed: true});
    Object.keys(properties || {}).forEach(function (key) { event[key] = properties[key]; });
    return element.dispatchEvent(event);
  }

  function type(box, text, isLeft) {
    // React notices a new value only if it is set through the prototype.
    var property = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value");
    box.focus();
    if (property && property.set) property.set.call(box, text); else box.value = text;
    isTyping = true;
    fire(box, "input");
    fire(box, "keyup", {key: text.slice(-1), keyCode: 65, which: 65});
    fire(box, "change");
    // A widget may take its text over only when it is left. A search box would close its results.
    if (isLeft) box.blur();
    isTyping = false;
    lastFilled = box;
  }

  function choose(select, values) {
    values.forEach(function (value) {
      var listed = all("option", select).some(function (option) { return option.value === value; });
      if (!listed) select.appendChild(new Option(value, value));
    });
    all("option", select).forEach(function (option) {
      option.selected = values.indexOf(option.value) >= 0;
    });
    fire(select, "input");
    fire(select, "change");
  }

  function tick(boxes, values) {
    boxes.forEach(function (box) {
      var wanted = values.indexOf(tickValue(box)) >= 0;
      if (box.checked !== wanted && (wanted || box.type === "checkbox")) box.click();
    });
    values.forEach(function (value) { if (boxes.map(tickValue).indexOf(value) < 0) missed = value; });
  }

  // Whether the page is blank, or says that it is at work. One that says so for ever is let be.
  function isWaiting() {
    var walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT, null, false);
    var signs = all(CONTROLS + ", a, p, h1").length ? [] : [document], text;
    while ((text = walker.nextNode())) {
      if (text.length < 60 && AT_WORK.test(text.data) && isSeen(text.parentElement)) signs.push(text);
    }
    if (Date.now() - lastChange >= PATIENCE_MS) signs.forEach(function (sign) { sign.hwcrawlStays = true; });
    return signs.some(function (sign) { return !sign.hwcrawlStays; });
  }

  function isSeen(element) {
    if (element.checkVisibility) return element.checkVisibility({opacityProperty: true, visibilityProperty: true});
    return element.getClientRects().length > 0;
  }

  function hasText(element) {
    return /\S/.test(element.textContent);
  }

  function ancestors(element) {
    var parent = element.parentElement;
    return parent ? [parent].concat(ancestors(parent)) : [];
  }

  // A long list may draw only the rows in sight, and keep the room for the others with a style.
  // Gives its lowest row, if there is such room below.
  function lastDrawnRow(list) {
    var length = list.textContent.length;
    var boxes = [list].concat(ancestors(list).slice(0, 3).filter(function (box) {
      return box.textContent.length === length;
    }));
    var sized = boxes.concat(list.lastElementChild, list.lastElementChild.firstElementChild || [], list.nextElementSibling || []);
    if (!sized.some(function (box) { return /(height|padding|bottom)[^;]*\d\d(\.\d+)?px/.test(box.getAttribute("style")); })) return null;
    var last = null, edge = null, box = boxes[boxes.length - 1];
    array(list.children).filter(hasText).forEach(function (row) {
      var rect = row.getBoundingClientRect();
      if (rect.height && !(edge && edge.bottom >= rect.bottom)) { last = row; edge = rect; }
    });
    var end = box.getBoundingClientRect().top - box.scrollTop + box.scrollHeight;
    return last && end - edge.bottom > edge.height / 2 + 10 && isScrolled(list) ? last : null;
  }

  function isScrolled(list) {
    return [list].concat(ancestors(list)).some(function (box) { return box.scrollHeight > box.clientHeight + 1; });
  }

  function windowEnd() {
    var lists = all("div, tbody, ul, ol").filter(function (list) { return list.childElementCount > 3; });
    lists.sort(function (a, b) { return b.textContent.length - a.textContent.length; });
    return lists.reduce(function (row, list) { return row || lastDrawnRow(list); }, null);
  }

  function grids() {
    return all("[role=grid], [role=treegrid], [role=table]").filter(function (grid) {
      return grid.tagName !== "TABLE" && !grid.querySelector("tr") && grid.querySelector("[role=row]");
    });
  }

  // Grids draw only the columns in sight, so each gets the room for all of them.
  function widenGrids() {
    grids().forEach(function (grid) {
      var lack = all("[role=row]", grid).slice(0, 4).reduce(function (most, row) {
        return Math.max(most, row.offsetWidth - grid.offsetWidth);
      }, 0);
      if (lack < 20 || grid.hwcrawlIsWide) return;
      var width = grid.offsetWidth + lack + 50 + "px";
      [grid].concat(ancestors(grid)).forEach(function (box) { box.style.minWidth = width; });
      grid.hwcrawlIsWide = true;
      awaitFrames(stir);
    });
  }

  // Other records may take the place of a list that was scrolled, and their first must be drawn.
  function rewind() {
    all("*").forEach(function (box) { if (box.scrollTop) box.scrollTop = 0; });
  }

  function flag(element, attribute, isOn) {
    if (isOn) element.setAttribute(attribute, ""); else element.removeAttribute(attribute);
  }

  // A message that waits unseen, such as "No results", would mislead the reader of results.
  function isHiddenMessage(element) {
    return !/^(HEAD|TITLE|META|OPTION|DATALIST|BODY)$/.test(element.tagName) &&
      getComputedStyle(element).display === "none" &&
      element.textContent.length < LONGEST_MESSAGE &&
      !element.matches(CONTROLS + ", label") && !element.querySelector(CONTROLS);
  }

  // Copies the page as a visitor sees it into a document that runs and fetches nothing.
  function copier() {
    var inert = document.implementation.createHTMLDocument(""), tables = grids(), gridded = [];
    var options = openOptions();

    function fill(copy, element) {
      var slotted = element.assignedNodes ? element.assignedNodes() : [];
      array(slotted.length ? slotted : (element.shadowRoot || element).childNodes).forEach(function (node) {
        var inner = node.nodeType === 3 ? inert.createTextNode(node.data) : node.nodeType === 1 && copyOf(node);
        if (inner) copy.appendChild(inner);
      });
      return copy;
    }

    function add(parent, tag) {
      return parent.appendChild(inert.createElement(tag));
    }

    function place(element, attribute, side) {
      return Number(element.getAttribute(attribute)) || element.getBoundingClientRect()[side];
    }

    // A grid's elements may come in any order, and its pinned columns have rows of their own.
    function addRows(section, tag, cells) {
      var rows = {};
      cells.forEach(function (cell) {
        var row = cell.closest("[role=row]") || cell, top = place(row, "aria-rowindex", "top");
        (rows[top] = rows[top] || []).push(cell);
        gridded.push(cell);
      });
      Object.keys(rows).sort(function (a, b) { return a - b; }).forEach(function (top) {
        var row = add(section, "tr");
        rows[top].sort(function (a, b) { return place(a, "aria-colindex", "left") - place(b, "aria-colindex", "left"); });
        rows[top].forEach(function (cell) { fill(add(row, tag), cell); });
      });
    }

    function tableOf(grid) {
      var table = inert.createElement("table"), parts = [["thead", "th", "[role=columnheader]"], ["tbody", "td", CELLS]];
      parts.forEach(function (part) {
        addRows(add(table, part[0]), part[1], all(part[2], grid).filter(function (cell) {
          return cell.getClientRects().length && !cell.querySelector(part[2]);
        }));
      });
      flag(table.lastChild, "data-hwcrawl-window", windowed && grid.contains(windowed));
      return table;
    }

    function copyOf(element) {
      var isGridded = gridded.length && element.hasAttribute("role") && gridded.indexOf(element) >= 0;
      if (isGridded || /^(SCRIPT|NOSCRIPT|TEMPLATE|STYLE)$/.test(element.tagName) || isHiddenMessage(element)) return null;
      var copy = inert.importNode(element, false);
      if (element.tagName === "OPTION") flag(copy, "selected", element.selected);
      if (element.tagName === "INPUT") {
        copy.setAttribute("value", isTick(element) ? tickValue(element) : element.value);
        flag(copy, "checked", element.checked);
        if (!element.name && /^[\d.,]*$/.test(element.placeholder) && element.type === "number") {
          copy.setAttribute("aria-label", element.getAttribute("aria-label") || panelName(element));
        }
      }
      if (element.matches("input, select") && columnName(element) && !copy.hasAttribute("aria-label")) {
        copy.setAttribute("aria-label", columnName(element));
      }
      // A style sets a facet's count apart from its value.
      if (/^[\d,. ]+$/.test(element.childElementCount ? "" : element.textContent) && element.matches("label * + *")) {
        return inert.createTextNode(" (" + words(element) + ")");
      }
      if (element.matches(MENUS)) flag(copy, "data-hwcrawl-menu", true);
      if (options.indexOf(element) >= 0) copy.setAttribute("data-hwcrawl-option", caption(element));
      if (element.hasAttribute("data-hwcrawl")) flag(copy, "data-hwcrawl-unseen", !element.getClientRects().length);
      if (/^(A|BUTTON|INPUT|LI|SPAN|DIV)$/.test(element.tagName)) copy.setAttribute("data-hwcrawl-n", element.hwcrawlIndex);
      if (element === windowed) flag(copy, "data-hwcrawl-window", true);
      if (tables.indexOf(element) >= 0) copy.appendChild(tableOf(element));
      return element.tagName === "svg" ? copy : fill(copy, element);
    }

    return copyOf;
  }

  var actions = {
    // If another action follows, it is enough that the page's timers and requests have ended.
    fill: function (name, values, isFollowed) {
      if (isFollowed) quiet = 0;
      rewind();
      var controls = named(name), control = controls[0];
      if (!control) return;
      if (control.tagName === "SELECT") choose(control, values);
      else if (isTick(control)) tick(controls, values);
      else type(control, values[0] || "", isFollowed);
    },

    open: function (name) {
      unopened = all(OPTIONS).filter(isSeen);
      named(name).slice(0, 1).forEach(click);
    },

    pick: function (value) {
      var option = openOptions().filter(function (each) { return caption(each) === value; })[0];
      rewind();
      if (option) click(option); else missed = value;
    },

    press: function (name) {
      rewind();
      named(name).slice(0, 1).forEach(click);
    },

    enter: function (name) {
      var box = name ? named(name)[0] : lastFilled, key = {key: "Enter", code: "Enter", keyCode: 13, which: 13};
      if (!box) return;
      var goesOn = fire(box, "keydown", key) && fire(box, "keypress", key);
      fire(box, "keyup", key);
      if (goesOn && box.form && fire(box.form, "submit")) HTMLFormElement.prototype.submit.call(box.form);
    },

    click: function (index) {
      var control = all("*")[index];
      rewind();
      click(control);
    },

    slide: function () {
      var row = windowEnd();
      if (!row) return;
      windowed = row.parentElement;
      row.scrollIntoView(true);
    },

    // Goes on, for up to so many rounds, while the list grows at once.
    scroll: function (rounds) {
      var size = all("*").length;
      all("body *").forEach(function (element) {
        if (element.scrollHeight <= element.clientHeight) return;
        element.scrollTop = element.scrollHeight;
        if (element.scrollTop) element.dispatchEvent(new Event("scroll"));
      });
      window.scrollTo(0, document.documentElement.scrollHeight);
      fire(document, "scroll");
      if (rounds > 1) awaitFrames(function () { if (all("*").length > size) actions.scroll(rounds - 1); });
    }
  };

  return {
    stir: stir,

    act: function (name, given) {
      stir();
      quiet = QUIET_MS;
      linked = {};
      isRead = isRead && name !== "fill";
      actions[name].apply(null, given);
      awaitFrames();
    },

    isSettled: function () {
      widenGrids();
      hasSettled = document.readyState === "complete" && !requests && !frames && !Object.keys(timers).length &&
        Date.now() - lastChange >= quiet &&
        !isWaiting();
      return hasSettled;
    },

    // The page as HTML, with what its controls now hold; without it, if that has not changed.
    snapshot: function () {
      var page = {url: location.href, base: document.baseURI, settled: hasSettled, missed: missed};
      missed = "";
      if (isRead && !observer.takeRecords().length) return page;
      nameControls();
      all("*").forEach(function (element, index) { element.hwcrawlIndex = index; });
      var row = windowEnd();
      if (row) windowed = row.parentElement;
      page.html = copier()(document.documentElement).outerHTML;
      page.slides = Boolean(row);
      observer.takeRecords();
      isRead = true;
      return page;
    }
  };
})();

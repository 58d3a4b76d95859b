// Runs in the page before its own scripts. It is ES5, which is all that Splash's WebKit knows.
window.hwcrawl = (function () {
  "use strict";
  var QUIET_MS = 120, LONGEST_TIMER_MS = 5000, DEEPEST_TIMER = 2, LONGEST_MESSAGE = 200;
  var CONTROLS = "input, select, textarea, button, [role=button], a[href='#'], a[href^='javascript:']";
  var lastChange = Date.now(), timers = {}, depth = 0, lastFilled = null;

  function all(selector, root) {
    return Array.prototype.slice.call((root || document).querySelectorAll(selector));
  }

  function stir() {
    lastChange = Date.now();
  }

  new MutationObserver(stir).observe(document, {childList: true, characterData: true, subtree: true});

  // A short timer may be a debounce or a late result, so it is waited for. One that sets itself
  // again and again is a clock, and is not.
  ["Timeout", "Interval"].forEach(function (kind) {
    var set = window["set" + kind], clear = window["clear" + kind];
    window["set" + kind] = function (callback, delay) {
      var given = Array.prototype.slice.call(arguments), level = depth + 1, id;
      if (typeof callback !== "function") return set.apply(window, given);
      given[0] = function () {
        if (timers[id]) stir();
        delete timers[id];
        depth = level++;
        try { return callback.apply(this, arguments); } finally { depth = 0; }
      };
      id = set.apply(window, given);
      if (level <= DEEPEST_TIMER && !(delay >= LONGEST_TIMER_MS)) timers[id] = true;
      return id;
    };
    window["clear" + kind] = function (id) {
      delete timers[id];
      clear.call(window, id);
    };
  });

  // Gives each control a name that is the same on every load. Only boxes to tick share one.
  function nameControls() {
    var uses = Object.create(null);
    all(CONTROLS).forEach(function (control) {
      var name = ["name", "id", "aria-label", "placeholder", "type"].reduce(function (found, key) {
        return found || control.getAttribute(key);
      }, "") || control.tagName.toLowerCase();
      if (!(control.name && /^(radio|checkbox)$/.test(control.type))) {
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
    if (!found.length) throw new Error("the page no longer shows the control " + name);
    return found;
  }

  function fire(element, type, properties) {
    var event = document.createEvent("Event");
    event.initEvent(type, true, true);
    Object.keys(properties || {}).forEach(function (key) { event[key] = properties[key]; });
    return element.dispatchEvent(event);
  }

  function type(box, text) {
    // React notices a new value only if it is set through the prototype.
    var property = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value");
    box.focus();
    if (property && property.set) property.set.call(box, text); else box.value = text;
    fire(box, "input");
    fire(box, "keyup", {key: text.slice(-1), keyCode: 65, which: 65});
    fire(box, "change");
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

  function tick(box, wanted) {
    if (box.checked !== wanted && (wanted || box.type === "checkbox")) box.click();
  }

  function flag(element, attribute, isOn) {
    if (isOn) element.setAttribute(attribute, ""); else element.removeAttribute(attribute);
  }

  // A message that waits unseen, such as "No results", would mislead the reader of results.
  function isHiddenMessage(element) {
    return document.body && document.body.contains(element) &&
      !/^(OPTION|DATALIST)$/.test(element.tagName) &&
      getComputedStyle(element).display === "none" &&
      element.textContent.length < LONGEST_MESSAGE &&
      !element.matches(CONTROLS + ", label") && !element.querySelector(CONTROLS);
  }

  function record(element, copy, index) {
    if (/^(SCRIPT|NOSCRIPT|TEMPLATE|STYLE)$/.test(element.tagName) || isHiddenMessage(element)) {
      if (copy.parentNode) copy.parentNode.removeChild(copy);
    } else if (element.tagName === "OPTION") {
      flag(copy, "selected", element.selected);
    } else if (element.tagName === "INPUT") {
      copy.setAttribute("value", element.value);
      flag(copy, "checked", element.checked);
    }
    if (/^(A|BUTTON|INPUT|LI|SPAN|DIV)$/.test(element.tagName)) copy.setAttribute("data-hwcrawl-n", index);
  }

  var actions = {
    fill: function (name, values) {
      named(name).forEach(function (control) {
        if (control.tagName === "SELECT") choose(control, values);
        else if (/^(radio|checkbox)$/.test(control.type)) tick(control, values.indexOf(control.value) >= 0);
        else type(control, values[0] || "");
      });
    },

    press: function (name) {
      named(name)[0].click();
    },

    enter: function () {
      var box = lastFilled, key = {key: "Enter", code: "Enter", keyCode: 13, which: 13};
      if (!box) return;
      var goesOn = fire(box, "keydown", key) && fire(box, "keypress", key);
      fire(box, "keyup", key);
      if (goesOn && box.form && fire(box.form, "submit")) HTMLFormElement.prototype.submit.call(box.form);
    },

    click: function (index) {
      all("*")[index].click();
    },

    scroll: function () {
      all("body *").forEach(function (element) {
        if (element.scrollHeight > element.clientHeight) element.scrollTop = element.scrollHeight;
      });
      window.scrollTo(0, document.documentElement.scrollHeight);
      fire(document, "scroll");
    }
  };

  return {
    stir: stir,

    act: function (name, given) {
      stir();
      actions[name].apply(null, given);
    },

    isSettled: function () {
      return document.readyState === "complete" && !Object.keys(timers).length &&
        Date.now() - lastChange >= QUIET_MS;
    },

    // The page as HTML, with what its controls now hold.
    snapshot: function () {
      nameControls();
      var copy = document.implementation.createHTMLDocument("").importNode(document.documentElement, true);
      var copies = [copy].concat(all("*", copy));
      all("*").forEach(function (element, index) { record(element, copies[index], index); });
      return {url: location.href, base: document.baseURI, html: copy.outerHTML};
    }
  };
})();

<%@ Control Language="C#" ClassName="SearchForm" %>
<%@ Import Namespace="System.Collections.Generic" %>
<%@ Import Namespace="System.Linq" %>
<script runat="server">
public event EventHandler Searched;

// With session=1 the search lives in the session, and otherwise in the view state.
public string[] Asked {
    get { return (string[])(Register.Option("session") == 1 ? Session["asked"] : ViewState["asked"]); }
    set { if (Register.Option("session") == 1) Session["asked"] = value; else ViewState["asked"] = value; }
}

void Page_Load() {
    Chain.Visible = Register.Option("chain") == 1;
    PartyBox.Visible = Register.Option("party", 1) == 1;
    State.AutoPostBack = Chain.Visible;
    Go.Visible = !(GoLink.Visible = Register.Option("link") == 1);
    NeedsTown.Enabled = Register.Option("needs_town") == 1;
    if (IsPostBack) return;
    Fill(State, Register.Cases.Select(c => c.State));
    StateChanged(null, null);
}

void Fill(DropDownList list, IEnumerable<string> values) {
    list.Items.Clear();
    list.Items.Add(new ListItem("-- Select --", ""));
    foreach (string value in values.Distinct().OrderBy(v => v)) list.Items.Add(value);
    list.Enabled = list.Items.Count > 1;
}

void StateChanged(object sender, EventArgs e) {
    Fill(County, Register.Cases.Where(c => c.State == State.SelectedValue).Select(c => c.County));
    CountyChanged(null, null);
}

void CountyChanged(object sender, EventArgs e) {
    Fill(Town, Register.Cases
        .Where(c => c.State == State.SelectedValue && c.County == County.SelectedValue)
        .Select(c => c.Town));
}

void Run(object sender, EventArgs e) {
    if (!Page.IsValid) return;
    Asked = new[] { Party.Text, State.SelectedValue, County.SelectedValue, Town.SelectedValue };
    Found.Text = Register.Summary(Asked);
    Searched(this, e);
}
</script>
<fieldset>
  <legend>Find a case</legend>
  <asp:PlaceHolder id="PartyBox" runat="server">
    <asp:Label runat="server" AssociatedControlID="Party" Text="Party" />
    <asp:TextBox id="Party" runat="server" />
  </asp:PlaceHolder>
  <asp:Label runat="server" AssociatedControlID="State" Text="State" />
  <asp:DropDownList id="State" runat="server" OnSelectedIndexChanged="StateChanged" />
  <asp:PlaceHolder id="Chain" runat="server">
    <asp:Label runat="server" AssociatedControlID="County" Text="County" />
    <asp:DropDownList id="County" runat="server" AutoPostBack="true" OnSelectedIndexChanged="CountyChanged" />
    <asp:Label runat="server" AssociatedControlID="Town" Text="Town" />
    <asp:DropDownList id="Town" runat="server" />
    <asp:RequiredFieldValidator id="NeedsTown" runat="server" ControlToValidate="Town"
      ValidationGroup="search" ErrorMessage="Please select a town." />
  </asp:PlaceHolder>
  <asp:Button id="Go" runat="server" Text="Search" ValidationGroup="search" OnClick="Run" />
  <asp:LinkButton id="GoLink" runat="server" Text="Search" ValidationGroup="search" OnClick="Run" />
</fieldset>
<p><asp:Label id="Found" runat="server" /></p>

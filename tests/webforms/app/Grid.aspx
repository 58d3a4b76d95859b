<%@ Page Language="C#" MasterPageFile="~/Site.master" %>
<script runat="server">
void Show(int page) {
    Grid.PagerSettings.Mode = (PagerButtons)Register.Option("pager", (int)PagerButtons.Numeric);
    Grid.PageIndex = page;
    Grid.DataSource = Register.Listed(Search.Asked);
    Grid.DataBind();
}
void Searched(object sender, EventArgs e) { Show(0); }
void Turn(object sender, GridViewPageEventArgs e) { Show(e.NewPageIndex); }
void Sort(object sender, GridViewSortEventArgs e) { Show(0); }
void Delete(object sender, GridViewDeleteEventArgs e) { Register.NoteChange("delete"); }
</script>
<asp:Content ContentPlaceHolderID="Main" runat="server">
  <register:Search id="Search" runat="server" OnSearched="Searched" />
  <asp:GridView id="Grid" runat="server" AutoGenerateColumns="false" AllowPaging="true" AllowSorting="true"
    OnPageIndexChanging="Turn" OnSorting="Sort" OnRowDeleting="Delete">
    <PagerSettings PageButtonCount="4" Position="TopAndBottom" />
    <Columns>
      <asp:BoundField DataField="Number" HeaderText="Number" SortExpression="Number" />
      <asp:BoundField DataField="Party" HeaderText="Party" SortExpression="Party" />
      <asp:BoundField DataField="State" HeaderText="State" />
      <asp:BoundField DataField="County" HeaderText="County" />
      <asp:BoundField DataField="Town" HeaderText="Town" />
      <asp:CommandField ShowDeleteButton="true" />
    </Columns>
  </asp:GridView>
</asp:Content>

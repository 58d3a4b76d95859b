<%@ Page Language="C#" MasterPageFile="~/Site.master" %>
<script runat="server">
void Show(int start) {
    Pager.SetPageProperties(start, Pager.PageSize, false);
    List.DataSource = Register.Listed(Search.Asked);
    List.DataBind();
    Pager.Visible = true;
}
void Searched(object sender, EventArgs e) { Show(0); }
void Page_PreRender() { if (Search.Asked != null) Show(Pager.StartRowIndex); }
</script>
<asp:Content ContentPlaceHolderID="Main" runat="server">
  <register:Search id="Search" runat="server" OnSearched="Searched" />
  <asp:ListView id="List" runat="server">
    <LayoutTemplate><ul><asp:PlaceHolder id="itemPlaceholder" runat="server" /></ul></LayoutTemplate>
    <ItemTemplate>
      <li><h3><a href='Case.aspx?id=<%# Eval("Number") %>'><%# Eval("Party") %></a></h3>
        <p><b>Number:</b> <%# Eval("Number") %></p>
        <p><b>State:</b> <%# Eval("State") %></p></li>
    </ItemTemplate>
  </asp:ListView>
  <asp:DataPager id="Pager" runat="server" PagedControlID="List" PageSize="10" Visible="false">
    <Fields><asp:NumericPagerField ButtonCount="4" /></Fields>
  </asp:DataPager>
</asp:Content>
